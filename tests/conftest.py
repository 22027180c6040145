import pytest
from hypothesis import settings

from tools.paths import DATA

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    if not DATA.is_dir():
        pytest.skip(f"needs the heads, photos and clips in {DATA}")
    return DATA
