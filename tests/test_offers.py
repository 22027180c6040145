from typing import get_args

import pytest

from hemiface.offers import Offer, all_offered


@pytest.mark.parametrize("name", get_args(Offer))
def test_what_the_uses_offer_can_be_loaded(name):
    found = all_offered(name)
    assert found and all(map(callable, found))
