from tests.research.conftest import bare_web, build, run  # noqa: F401
