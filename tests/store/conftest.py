from tests.store.computers import on

__all__ = ["on"]
