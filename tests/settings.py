import atexit
import os
import shutil
import tempfile

import dj_database_url

from tests.databases import ON_POSTGRESQL, shared_server

os.environ["FORMALRUN_DATA_DIR"] = _folder = tempfile.mkdtemp(prefix="formalrun-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

from portal.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or every test client would list the static files
if ON_POSTGRESQL:
    DATABASES = {"default": dj_database_url.parse(shared_server())}
