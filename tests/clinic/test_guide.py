import pytest

from hemiface.clinic.logic.guide import Guide, Prompt, framing_of
from hemiface.clinic.logic.protocol import BUILT_IN, load_protocol, protocol_file
from hemiface.clinic.mode import prompts
from hemiface.clinic.mode.examination import ExamNarrator
from hemiface.errors import HemifaceError
from hemiface.face.analysis.analyzer import Analyzer
from hemiface.face.analysis.result import Settings
from hemiface.face.grading.mosaic import POSES
from hemiface.face.measures.measurer import FaceMeasurer
from hemiface.face.measures.motion import motion
from hemiface.language import in_language
from tests.clinic.made import COVERED_MOUTH, face, poses
from tests.faces import story
from tools.evaluate.visits import sitting_of

SHAPES = poses(left=0.4) | {"upper_teeth": {"lip": (2, 4)}, "sentence": {"jaw": 4}}


class Sitting:
    """A patient who does what the prompt says, a second after it appears."""

    def __init__(self, protocol="nine_poses", fps=10, given=None):
        self.guide, self.analyzer = Guide(load_protocol(protocol)), Analyzer(Settings(given))
        self.t_s, self.step_s, self.prompts = 0.0, 1 / fps, []

    def go(self, answer=lambda movement, since_s: face(SHAPES[movement]), until="finished"):
        asked_s, asked = self.t_s, None
        while self.guide.prompt.phase != until:
            prompt = self.guide.prompt
            wanted = prompt.movement if prompt.phase in ("ask", "hold") else "rest"
            if wanted != asked:
                asked, asked_s = wanted, self.t_s
            since_s = self.t_s - asked_s - 1
            seen = answer(wanted, since_s) if since_s >= 0 else face({})
            self.analyzer.step(seen, self.t_s)
            self.prompts.append(self.guide.step(self.analyzer.account))
            self.t_s += self.step_s
            assert self.t_s < 200
        return {m: o for m in self.guide.takes if (o := self.guide.outcome(m)) != "done"}

    def brow_mm(self):
        takes = self.guide.takes
        return motion(takes["brow_raise"].peak, takes["rest"].peak).right.brow_mm


@pytest.mark.parametrize(("protocol", "fps"), [("nine_poses", 8), ("nine_expressions", 30)])
def test_either_protocol_is_done_within_a_minute(protocol, fps):
    sitting = Sitting(protocol, fps)
    assert sitting.go() == {}
    assert tuple(sitting.guide.takes) == load_protocol(protocol).movements
    assert 25 < sitting.t_s < 60


def test_the_peak_is_the_best_held_effort_and_not_one_wild_frame():
    def wavering(movement, since_s):
        size_mm = 20 if 0.35 < since_s < 0.45 else 9 if 1 < since_s < 1.7 else 5
        return face({"brow": (size_mm, size_mm)} if movement == "brow_raise" else SHAPES[movement])

    sitting = Sitting()
    sitting.go(wavering)
    assert sitting.brow_mm() == pytest.approx(9, abs=0.4)


def test_a_blink_is_no_closure():
    def blinking(movement, since_s):
        return face(SHAPES[movement] if movement != "eyes_gentle" or since_s % 3 < 0.15 else {})

    assert Sitting().go(blinking) == {"eyes_gentle": "not_performed"}


def test_a_corner_that_rises_with_a_closure_is_no_smile():
    def closing(movement, since_s):
        return face(
            {"eye": (20, 20), "smile": (5, 0)} if movement == "smile_closed" else SHAPES[movement]
        )

    assert Sitting().go(closing) == {"smile_closed": "not_performed"}


@pytest.mark.parametrize("given", [None, "left"])
def test_a_closure_that_pulls_the_synkinetic_corner_is_a_closure(given):
    def pulling(movement, since_s):
        pulled = {"eye": (20, 3.8), "smile": (5, 4)}
        return face(pulled if movement == "eyes_gentle" else SHAPES[movement])

    assert Sitting(given=given).go(pulling) == {}


def test_a_small_even_movement_is_asked_for_again_and_then_counts():
    sitting = Sitting()
    failed = sitting.go(lambda m, _: face({"brow": (1.8, 1.8)} if m == "brow_raise" else SHAPES[m]))
    assert failed == {}
    assert {prompt.movement for prompt in sitting.prompts if prompt.again} == {"brow_raise"}
    assert sitting.brow_mm() == pytest.approx(1.8, abs=0.3)


def test_a_failed_pose_is_asked_again_then_named_and_can_be_redone():
    def failing(movement, since_s):
        if movement == "snarl":
            return face(SHAPES[movement], sight=COVERED_MOUTH)
        return face({} if movement == "pucker" else SHAPES[movement])

    sitting = Sitting()
    failed = sitting.go(failing)
    assert failed.pop("pucker") == "not_performed" and list(failed) == ["snarl"]
    assert {prompt.movement for prompt in sitting.prompts if prompt.again} == {"pucker", "snarl"}
    assert failed["snarl"] == "not_seen"
    sitting.guide.redo("pucker")
    assert list(sitting.go()) == ["snarl"]


def test_a_redo_that_fails_keeps_the_earlier_take():
    sitting = Sitting()
    sitting.go()
    sitting.guide.redo("brow_raise")
    assert sitting.go(lambda *_: None) == {}
    assert sitting.brow_mm() == pytest.approx(10, abs=0.4)


def test_a_pose_can_be_skipped():
    sitting = Sitting()
    sitting.go(until="ask")
    sitting.guide.skip()
    sitting.go()
    assert [m for m in POSES if sitting.guide.outcome(m) == "missing"] == ["brow_raise"]


@pytest.mark.parametrize(
    ("filming", "words"),
    [
        ({}, ""),
        ({"yaw": 22}, "Turn a little to your right"),
        ({"pitch": -22}, "Lift your chin"),
        ({"distance_mm": 4000}, "Come a little closer"),
        ({"sight": COVERED_MOUTH}, "Keep hands and hair away from your face"),
        (
            {"sight": (("covered", "covered", "ok"), ("ok",) * 3)},
            "An eye that is covered will not be measured",
        ),
    ],
)
def test_framing_advice(filming, words):
    framing = framing_of(FaceMeasurer().measure(face({}, **filming)))
    assert prompts.advice(Prompt(framing=framing)) == words


def test_the_examination_can_be_followed_by_ear_and_waits_for_its_voice():
    sitting, narrator = Sitting(), ExamNarrator(load_protocol())
    guide, heard, silent_s, wanted = sitting.guide, [], 0.0, "rest"
    asks = {pose.say: pose.movement for pose in load_protocol().poses}
    for t_s in (n / 10 for n in range(1500)):
        guide.talking = t_s < silent_s
        if heard and not guide.talking:  # each sentence takes 1.5 s, and is obeyed once it is over
            orders = (each for each in reversed(heard) if each in asks or "elax" in each)
            wanted = asks.get(next(orders, ""), "rest")
        sitting.analyzer.step(face(SHAPES[wanted]), t_s)
        phrases, urgent = narrator.step(guide.step(sitting.analyzer.account), t_s, guide.talking)
        assert not (urgent and guide.talking and heard[-1] in (*asks, prompts.UNTIL_THE_CHIME))
        heard += phrases
        silent_s = (
            t_s + sum(1.5 if " " in each[5:] else 0.5 for each in phrases) if phrases else silent_s
        )
        if guide.prompt.phase == "finished":
            break
    assert {guide.outcome(movement) for movement in POSES} == {"done"}
    assert [each for each in heard if each in asks] == list(asks)
    closure = heard[heard.index("Close your eyes gently") :][1:5]
    assert closure == [prompts.UNTIL_THE_CHIME, "Hold it", "One", "Open your eyes and relax"]
    assert set(heard) <= set(prompts.PHRASES)


def test_the_shipped_prompts_are_translated_and_a_clinics_own_are_kept(tmp_path):
    assert {pose.say for name in BUILT_IN for pose in load_protocol(name).poses} == set(
        prompts.STANDARD
    )
    (path := tmp_path / "ours.toml").write_text(
        protocol_file("nine_poses").read_text().replace("Pucker your lips", "Bussi")
    )
    with in_language("de"):
        said = [
            prompts.said(Prompt("ask", m), load_protocol(str(path)))[0] for m in ("pucker", "snarl")
        ]
    assert said == ["Bussi", "Rümpfen Sie die Nase"]


def test_nothing_starts_without_a_face():
    guide, analyzer = Guide(load_protocol()), Analyzer()
    for t_s in range(30):
        analyzer.step(None, t_s)
        assert guide.step(analyzer.account).phase == "framing"


def found_in(*beats):
    sitting = sitting_of(story(*beats, fps=10))
    return {take.movement: take for take in sitting.takes}


def test_a_plain_video_gives_the_fullest_effort_at_each_movement():
    made = [SHAPES["smile_open"], {"brow": (2, 5)}, SHAPES["brow_raise"], {"brow": (2, 4)}]
    takes = found_in((2, {}), *(beat for pose in made for beat in ((1.5, pose), (1.5, {}))))
    assert set(takes) == {"rest", "smile_open", "brow_raise"}
    assert takes["brow_raise"].peak_s == pytest.approx(8.7, abs=0.8)
    assert takes["brow_raise"].corrected.brow > 10 * takes["rest"].corrected.brow


def test_poses_from_before_a_long_absence_are_not_mixed_with_later_ones():
    first, second = ((1.5, poses()[movement]) for movement in ("brow_raise", "pucker"))
    takes = found_in((2, {}), first, (1, {}), (20, None), (2, {}), second, (1, {}))
    assert set(takes) == {"rest", "pucker"}


def test_a_clinic_can_edit_a_protocol_in_notepad(tmp_path):
    text = protocol_file("nine_poses").read_text().replace("Pucker your lips", "口をすぼめて")
    (path := tmp_path / "ours.toml").write_text(text, "utf-8-sig", newline="\r\n")
    assert load_protocol(str(path)).movements == POSES
    assert load_protocol(str(path)).poses[4].say == "口をすぼめて"
    assert len(BUILT_IN) == 2


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"pucker"', '"wink"', "wink"),
        ('"pucker"', '"snarl"', "snarl appears twice"),
        ('"rest"', '"sentence"', "start with rest"),
        ("hold_s = 1.5", "hold = 1.5", "hold"),
        ("hold_s = 1.5", "hold_s = 1,5", "line"),
        ("version = 1", "version = 2", "version"),
    ],
)
def test_a_slip_in_a_protocol_is_named(tmp_path, old, new, words):
    path = tmp_path / "ours.toml"
    path.write_text(protocol_file("nine_poses").read_text().replace(old, new))
    with pytest.raises(HemifaceError, match=words):
        load_protocol(str(path))
