from hemiface.bedside.logic.weakness import Seen, WeaknessWatch
from hemiface.face.account.observations import Observation


def sides_found(*stretches):
    """Each stretch of speech gives the lean of some parts of the mouth."""
    watch = WeaknessWatch()
    for t_s, leans in enumerate([{"corner": 0, "corner out": 0}] * 20 + [*stretches]):
        for part, lean in leans.items():
            mm = 6 * (1 - max(lean, 0)), 6 * (1 + min(lean, 0))
            seen = Observation("mouth", mm, 0.5, "speech", t_s, "sentence", part=part)
            watch.add(Seen(seen, 0), None, setting_up=False, learn=True)
    return [each.side for each in watch.found]


def test_two_parts_of_one_speech_never_name_both_sides():
    assert sides_found(*[{"corner": 0, "corner out": -0.8}] * 10) == ["right"]
    first, both = {"corner": 0.7, "corner out": 0}, {"corner": 0.7, "corner out": -0.8}
    assert sides_found(*[first] * 6, *[both] * 10) == ["left"]
