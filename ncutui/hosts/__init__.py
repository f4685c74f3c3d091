"""Where a command runs and a file lies: on this machine, or over ssh.

host.py is the interface, local.py and ssh.py implement it, and paths.py says which host a path is on.
All that is done on a remote host goes through its one login.py.
"""
