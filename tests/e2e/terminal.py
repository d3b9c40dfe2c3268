#!/usr/bin/env python3
"""terminal.py PROMPT KEYS COMMAND...: run COMMAND on a terminal and type KEYS once PROMPT shows.

Prints what the terminal showed, and exits as a shell would report the command's end.
"""
import os
import pty
import signal
import sys

prompt, keys, command = sys.argv[1].encode(), sys.argv[2].encode(), sys.argv[3:]
pid, terminal = pty.fork()
if pid == 0:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execvp(command[0], command)
shown = b""
while True:
    try:
        more = os.read(terminal, 4096)
    except OSError:
        break
    if not more:
        break
    shown += more
    if keys and prompt in shown:
        os.write(terminal, keys)
        keys = b""
sys.stdout.buffer.write(shown)
status = os.waitpid(pid, 0)[1]
sys.exit(128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status))
