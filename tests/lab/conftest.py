from tests.store.conftest import original, session

__all__ = ["original", "session"]
