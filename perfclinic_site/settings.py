"""Django settings. What a site may change comes from PERFCLINIC_* environment variables."""

from pathlib import Path
from urllib.parse import urlsplit

from django.http.request import split_domain_port

from perfclinic_site import data_folder, environment

PACKAGE = Path(__file__).resolve().parent
DATA_DIR = data_folder.location()

SECRET_KEY = environment.secret_key(DATA_DIR)
DEBUG = environment.text("DEBUG") == "1"

# Links in e-mails start with this, never with the host that a request names.
SITE_URL = environment.site_url()
_host = split_domain_port(urlsplit(SITE_URL).netloc)[0]
_other_hosts = environment.allowed_hosts()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", _host, *_other_hosts]
# Any name but the site's own means a proxy, which may end HTTPS.
CSRF_TRUSTED_ORIGINS = [SITE_URL, *(f"https://{host}" for host in _other_hosts)]
TRUSTED_PROXY = environment.trusted_proxy()

if SITE_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

# Empty: the worker polls the job table. Otherwise Celery carries job ids through this Redis.
REDIS_URL = environment.redis_url()
JOB_MEMORY = environment.whole_number("JOB_MEMORY_MB", 2000, least=400) * 10**6
JOB_SECONDS = environment.whole_number("JOB_MINUTES", 10, least=1) * 60  # Without progress.

INSTALLED_APPS = [
    "assessments",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
]
MIDDLEWARE = [
    "perfclinic_site.health.middleware",
    "assessments.common.logs.middleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "assessments.common.editing.held.SignInMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "assessments.operations.large_bodies.middleware",
    "assessments.accounts.confirming.UnconfirmedMiddleware",
    "assessments.operations.upload_limit.UploadLimitMiddleware",
    "assessments.common.editing.receipts.ReceiptMiddleware",
    "assessments.common.editing.unsaved.UnsavedMiddleware",
]
ROOT_URLCONF = "perfclinic_site.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel carries the templates inside this package; a checkout has them at its top.
        "DIRS": [PACKAGE / "templates" if (PACKAGE / "templates").is_dir() else PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
FORM_RENDERER = "assessments.common.editing.fields.Renderer"
CSRF_FAILURE_VIEW = "assessments.common.editing.held.csrf_failure"

DATABASES = {"default": environment.database(DATA_DIR)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "assessments.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "accounts:sign_in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "home"
# Cookies ignore ports, so the default name would sign people out of other Django sites on localhost.
SESSION_COOKIE_NAME = "perfclinic_session"
PASSWORD_RESET_TIMEOUT = 3600
OIDC_ISSUER, OIDC_CLIENT_ID, OIDC_CLIENT_SECRET = environment.oidc()
OIDC_NAME = environment.text("OIDC_NAME", "your institution")

DEFAULT_FROM_EMAIL = environment.sender(_host)
if _smtp := environment.smtp():
    EMAIL_HOST, EMAIL_PORT, EMAIL_TIMEOUT = _smtp["host"], _smtp["port"], 10
    EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = _smtp["user"], _smtp["password"]
    EMAIL_USE_TLS, EMAIL_USE_SSL = _smtp["scheme"] == "smtp+tls", _smtp["scheme"] == "smtps"
else:
    EMAIL_BACKEND = "assessments.common.notices.console.Console"
# Without a mail server, nobody could show that an address is theirs.
SIGN_UP_IS_OPEN = (
    environment.choice("SIGN_UP", "open", "closed", default="open" if _smtp else "closed") == "open"
)

LANGUAGE_CODE = "en-gb"
TIME_ZONE = "UTC"

STORAGES = {
    "default": environment.storage(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
# django-storages holds a fetched file in memory up to this size, and by default whatever its size.
AWS_S3_MAX_MEMORY_SIZE = GS_MAX_MEMORY_SIZE = 2**20
MEDIA_ROOT = DATA_DIR / "files"
DATA_UPLOAD_MAX_NUMBER_FILES = 2000
LARGEST_UPLOAD = 4 * 10**9  # Bytes of files in one request. The server refuses more before it arrives.
OWNER_QUOTA = environment.gigabytes("OWNER_QUOTA_GB", 2)
ASSESSOR_QUOTA = environment.gigabytes("ASSESSOR_QUOTA_GB", 200)
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700

STATIC_URL = "static/"
WHITENOISE_USE_FINDERS = True  # Serves from the packages, so there is no collectstatic step.

# By default Django only e-mails its errors when DEBUG is off.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {
        "subject": {"()": "assessments.common.logs.Subject"},
        "other_host": {"()": "perfclinic_site.other_host.OneLine"},
    },
    "formatters": {"line": {"format": "%(asctime)s %(levelname)s %(name)s%(subject)s: %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "line", "filters": ["subject"]}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "assessments": {"level": "INFO"},
        "django": {"level": "WARNING"},
        "django.request": {"level": "ERROR"},  # A 404 is the usual answer to an outsider.
        "django.security.DisallowedHost": {"filters": ["other_host"]},
        "waitress.queue": {"level": "ERROR"},
    },
}
