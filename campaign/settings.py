"""Settings come from the environment. With none, the site is embedded: SQLite and files in one folder."""

import logging
import os
from dataclasses import fields
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from csp.constants import NONE, SELF
from django.core.exceptions import ImproperlyConfigured

from campaign import data_folder
from evaluation.formats.source import Limits

env = environ.Env()
PACKAGE = Path(__file__).parent
DATA = Path(env.str("RUNPOOL_DATA", data_folder.DEFAULT)).resolve()

# The site and its address

DEBUG = env.bool("RUNPOOL_DEBUG", False)
# Read directly, since `env` takes a value that starts with $ for the name of another variable.
SECRET_KEY = os.environ.get("SECRET_KEY") or data_folder.secret_key(DATA)
SITE_URL = (env.str("RUNPOOL_URL", "") or data_folder.last_address(DATA)).rstrip("/")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", urlsplit(SITE_URL).hostname or ""]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
HTTPS = SITE_URL.startswith("https:")
PROXIES = env.int("RUNPOOL_PROXIES", 1)
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = HTTPS
SECURE_REDIRECT_EXEMPT = ["^healthz$"]
# Browsers' preload lists ask for a year, so a site can get onto them only if its operator raises this.
SECURE_HSTS_SECONDS = env.int("RUNPOOL_HSTS_DAYS", 180) * 86400 if HTTPS else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],  # Bootstrap draws ticks and arrows with data: images.
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

INSTALLED_APPS = [
    "campaign",
    "tracks",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "csp",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]
MIDDLEWARE = [
    "campaign.logs.log_requests",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "campaign.web.middleware.private_by_default",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "campaign.web.account.language.accounts_language",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "campaign.web.middleware.readers_time_zone",
]
ROOT_URLCONF = "campaign.urls"
WSGI_APPLICATION = "campaign.wsgi.application"

# Database and files

JOB_LEASE_SECONDS = env.float("RUNPOOL_JOB_LEASE_SECONDS", 30)
DATABASES: dict[str, Any] = {
    "default": env.db_url("DATABASE_URL")
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA / "runpool.sqlite3"}
}
DATABASES["default"].update(CONN_MAX_AGE=600, CONN_HEALTH_CHECKS=True)
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        # A DEFERRED transaction that starts to write while another has written fails at once instead of waiting.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
else:
    DATABASES["default"]["OPTIONS"] = {
        "connect_timeout": 5,
        "prepare_threshold": 0,  # It reaches only the queries of `tracks.prepared`.
        # Or a server that vanishes without closing its connections holds them for two hours.
        "keepalives_idle": 10,
        "keepalives_interval": 5,
        "tcp_user_timeout": 30_000,
        # Or a process that freezes in a transaction, or is killed in a long query, keeps its locks and holds up others.
        "options": f"-c idle_in_transaction_session_timeout={round(2000 * JOB_LEASE_SECONDS)} "
        "-c client_connection_check_interval=1000",
        **DATABASES["default"].get("OPTIONS", {}),
    }
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},  # Past the default of 300, a third of the rate limits are forgotten.
    }
}
STORAGES: dict[str, Any] = {
    "default": {"BACKEND": "tracks.storage.DurableStorage", "OPTIONS": {"location": DATA / "files"}},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
S3_BUCKET = env.str("RUNPOOL_S3_BUCKET", "")
if S3_BUCKET:
    STORAGES["default"] = {
        "BACKEND": "tracks.bucket_storage.BucketStorage",
        "OPTIONS": {
            "bucket_name": S3_BUCKET,
            "endpoint_url": env.str("RUNPOOL_S3_URL", "") or None,
            "region_name": env.str("RUNPOOL_S3_REGION", "us-east-1"),
            "access_key": os.environ.get("RUNPOOL_S3_ACCESS_KEY"),
            "secret_key": os.environ.get("RUNPOOL_S3_SECRET_KEY"),
        },
    }
    if not (os.environ.get("RUNPOOL_S3_ACCESS_KEY") and os.environ.get("RUNPOOL_S3_SECRET_KEY")):
        raise ImproperlyConfigured("RUNPOOL_S3_BUCKET needs RUNPOOL_S3_ACCESS_KEY and RUNPOOL_S3_SECRET_KEY.")
FILE_UPLOAD_HANDLERS = ["campaign.upload_handlers.InMemory", "campaign.upload_handlers.OnDisk"]
UPLOAD_BYTES = env.int("RUNPOOL_LIMIT_UPLOAD_BYTES", 4 << 30)
FILE_LIMITS = {
    limit.name: env.int(variable)
    for limit in fields(Limits)
    if env.str(variable := f"RUNPOOL_LIMIT_{limit.name.upper()}", "")
}
"""Overrides of `evaluation.formats.source.Limits`."""

# Jobs

REDIS_URL = env.str("REDIS_URL", "")
JOB_ATTEMPTS = 3
JOB_SECONDS = {
    "prompt": env.float("RUNPOOL_PROMPT_JOB_SECONDS", 15 * 60),
    "bulk": env.float("RUNPOOL_BULK_JOB_SECONDS", 6 * 3600),
}
JOB_MEMORY_MB = env.int("RUNPOOL_JOB_MEMORY_MB", 4096)
CELERY_BROKER_URL = REDIS_URL or "memory://localhost"
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = (
    {
        # With no time-out, a request waits for ever on a Redis that has vanished without closing the connection.
        "socket_connect_timeout": 2,
        "socket_timeout": 5,
        "max_retries": 0,
        "ack_emulation": False,  # The sweeper brings back what a dead worker held, so Redis need keep no account of it.
    }
    if REDIS_URL
    else {"polling_interval": 0.02}
)
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_DB_REUSE_MAX = 1000  # Or Celery connects to the database anew for every job.
CELERY_TASK_QUEUES = {"prompt": {"routing_key": "prompt"}, "bulk": {"routing_key": "bulk"}}
CELERY_TASK_DEFAULT_QUEUE = "bulk"
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1

# Accounts

AUTH_USER_MODEL = "tracks.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_ADAPTER = "campaign.web.account.entrance.Adapter"
ACCOUNT_FORMS = {"login": "campaign.web.account.entrance.SignInForm"}
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_RATE_LIMITS = {"reset_password": "20/m/ip,3/h/key"}
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"

# Mail

SENDS_MAIL = bool(env.str("EMAIL_URL", ""))
if SENDS_MAIL:
    globals().update(env.email_url("EMAIL_URL"))
DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", "") or f"Runpool <runpool@{urlsplit(SITE_URL).hostname}>"
EMAIL_TIMEOUT = 15

# Pages

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "campaign.templatetags.runpool",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "campaign.web.forms.Renderer"
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # Static files are served from the installed packages, with no collecting step.
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("ru", "Русский")]
TIME_ZONE = "UTC"

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "campaign.api.authentication.BearerToken",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PARSER_CLASSES": [
        "campaign.api.parsers.StorableJSON",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "campaign.api.answers.answer_refusal",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
    "URL_FORMAT_OVERRIDE": None,  # `format` is our own parameter on downloads.
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Runpool",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SCHEMA_PATH_PREFIX": "/api/v1/",
    # This also leaves each enum in its field. The default hook would have to name them, and many are called "state".
    "POSTPROCESSING_HOOKS": ["campaign.api.schema.add_conventions"],
    "AUTHENTICATION_WHITELIST": ["campaign.api.authentication.BearerToken"],
}

# Logs

LOG_FORMATTER = "campaign.logs.Json" if env.str("RUNPOOL_LOG_FORMAT", "text") == "json" else "campaign.logs.Plain"
LOG_LEVEL = env.str("RUNPOOL_LOG_LEVEL", "WARNING").upper()
if LOG_LEVEL not in logging.getLevelNamesMapping():
    raise ImproperlyConfigured("RUNPOOL_LOG_LEVEL must be DEBUG, INFO, WARNING or ERROR.")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"lines": {"()": LOG_FORMATTER}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "lines"}},
    # Libraries stay at WARNING whatever is asked for: below it, they log headers and signed addresses.
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        **{name: {"level": LOG_LEVEL} for name in ("campaign", "tracks")},
        "django": {"handlers": [], "level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
