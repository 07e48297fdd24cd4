import os
import sys

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "portal.settings")
application = get_wsgi_application()

from portal.deployment.checks import require_fit  # noqa: E402

require_fit()  # here, so that it holds under any server

# After each query or write, a thread waits this long for one that is computing. At the default of
# 5 ms, an upload's few hundred waits would last longer than its work.
sys.setswitchinterval(0.0005)
