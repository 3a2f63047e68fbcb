from tests.memory.conftest import recalled, think_back  # noqa: F401
from tests.mind.conftest import clock  # noqa: F401
from tests.tools.conftest import use  # noqa: F401
