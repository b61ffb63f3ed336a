import os
import tempfile

from tests.servers import ON_POSTGRESQL

# Tests never see the developer's own data folder, method or broker.
for name in [name for name in os.environ if name.startswith("PERFCLINIC_")]:
    del os.environ[name]
_data = tempfile.TemporaryDirectory(prefix="perfclinic-tests-")
os.environ |= {"PERFCLINIC_DATA": _data.name, "PERFCLINIC_SECRET_KEY": "only for tests"}

from perfclinic_site.settings import *  # noqa: E402, F403
from perfclinic_site.settings import DATABASES  # noqa: E402

if ON_POSTGRESQL:  # conftest.py starts the server, once a test needs it.
    DATABASES["default"] = {"ENGINE": "django.db.backends.postgresql", "NAME": "postgres", "USER": "postgres"}
else:  # A file, not memory, so that threads each have a connection.
    DATABASES["default"]["TEST"] = {"NAME": f"{_data.name}/tests.sqlite3"}
WHITENOISE_AUTOREFRESH = True  # Or each new client lists all the static files.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
SIGN_UP_IS_OPEN = True  # As on any site whose e-mail is delivered, which here it is, to a list.
