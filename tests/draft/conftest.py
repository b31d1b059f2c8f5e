from tests.research.conftest import bare_web, build, services  # noqa: F401
