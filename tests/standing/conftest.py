from tests.continuity.conftest import desk  # noqa: F401
from tests.research.conftest import bare_web, web  # noqa: F401
