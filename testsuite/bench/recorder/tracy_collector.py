#!/usr/bin/python3
"""Runs a program that has Tracy's client, and throws away what that sends.

    unshare --map-root-user --net tracy_collector.py PROTOCOL_VERSION PROGRAM...

Tracy's own collector decompresses and stores the events too, so this errs in Tracy's favour. The
client announces itself to the whole network, which is why it needs one of its own.
"""

import fcntl
import socket
import struct
import subprocess
import sys
import time

PORT = 8086
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def connect(program):
    while program.poll() is None:
        try:
            return socket.create_connection(("127.0.0.1", PORT))
        except ConnectionRefusedError:
            time.sleep(0.01)
    sys.exit("the program ended before Tracy's client listened")


def main(version, *command):
    if [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl", "ib"))]:
        sys.exit("this needs a network namespace of its own")
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    program = subprocess.Popen(command)
    buffer = bytearray(1 << 20)
    with connect(program) as client:
        client.sendall(b"TracyPrf" + struct.pack("<I", int(version)))
        if client.recv(1) != b"\1":
            sys.exit("Tracy's client refused the connection")
        while client.recv_into(buffer):
            pass
    return program.wait()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
