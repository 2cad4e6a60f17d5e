"""Passes loopback connections over standard input and output. frames.rs describes the frames."""

import os
import select
import socket
import struct
import sys

READY, OPEN, DATA, END = range(4)
HEAD = struct.Struct(">BII")


def send(kind, number, payload=b""):
    sys.stdout.buffer.write(HEAD.pack(kind, number, len(payload)) + payload)
    sys.stdout.buffer.flush()


class Connection:
    def __init__(self, number, peer):
        peer.setblocking(False)
        self.number, self.peer = number, peer
        self.unsent = bytearray()
        self.is_reading, self.is_writing, self.is_answered = True, True, False

    def fileno(self):
        return self.peer.fileno()

    def read(self):
        try:
            data = self.peer.recv(65536)
        except OSError:
            data = b""
        send(DATA if data else END, self.number, data)
        self.is_reading = bool(data)

    def has_work(self):
        return self.is_writing and (self.unsent or self.is_answered)

    def write(self):
        try:
            if self.unsent:
                del self.unsent[: self.peer.send(self.unsent)]
            else:
                self.is_writing = False
                self.peer.shutdown(socket.SHUT_WR)
        except BlockingIOError:
            pass
        except OSError:
            self.is_writing = False


server = socket.socket()
server.bind(("127.0.0.1", 0))
server.listen(128)
send(READY, server.getsockname()[1])
connections, last_number, pending = {}, 0, bytearray()
while True:
    readers = [each for each in connections.values() if each.is_reading]
    writers = [each for each in connections.values() if each.has_work()]
    readable, writable, _ = select.select([0, server] + readers, writers, [])
    for source in readable:
        if source is server:
            last_number += 1
            connections[last_number] = Connection(last_number, server.accept()[0])
            send(OPEN, last_number)
        elif source == 0:
            pending += os.read(0, 65536) or sys.exit()
        else:
            source.read()
    for connection in writable:
        connection.write()
    while len(pending) >= HEAD.size:
        kind, number, length = HEAD.unpack_from(pending)
        if len(pending) < HEAD.size + length:
            break
        if number in connections:
            connections[number].unsent += pending[HEAD.size : HEAD.size + length]
            connections[number].is_answered = kind == END
        del pending[: HEAD.size + length]
    for connection in list(connections.values()):
        if not connection.is_reading and not connection.is_writing:
            connections.pop(connection.number).peer.close()
