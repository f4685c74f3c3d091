import signal

# Under nohup or `&` these are ignored. Programs that the tests start would inherit that, but not a handler.
for number in (signal.SIGHUP, signal.SIGINT):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)
