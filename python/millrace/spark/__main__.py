"""What `--spark` starts: MASTER INSTALL_COMMAND [KEY=VALUE...], with the engine's socket as its descriptor 3."""

import socket
import sys

from millrace.spark.context import NotInstalledError, start_context
from millrace.spark.link import Server, failure_of, read_message, reply


def main(master: str, install_command: str, *settings: str) -> None:
    link = socket.socket(fileno=3)
    link.set_inheritable(False)
    try:
        context = start_context(master, dict(setting.split("=", 1) for setting in settings))
    except Exception as error:
        is_missing = isinstance(error, NotInstalledError)
        read_message(link.makefile("rb"))
        reply(link, {"message": str(error), "hint": f"run `{install_command}`"} if is_missing else failure_of(error))
        return
    with context:
        Server(link, context).serve()


main(*sys.argv[1:])
