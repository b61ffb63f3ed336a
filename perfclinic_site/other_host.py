"""What the log says of a request for a host name that is not the site's."""

import logging


class OneLine(logging.Filter):
    """Django gives every scanner a traceback, and names a setting that a site cannot change."""

    def filter(self, record: logging.LogRecord) -> bool:
        if request := getattr(record, "request", None):
            record.msg = (
                "Refused a request for %.100r. If that is this site, add it to PERFCLINIC_ALLOWED_HOSTS"
            )
            record.args, record.exc_info = (request.headers.get("Host"),), None
        return True
