// Passes loopback connections over standard input and output. frames.rs describes the frames.
const [READY, OPEN, DATA, END] = [0, 1, 2, 3];
const sockets = new Map();
let lastId = 0;

function send(kind, id, payload = Buffer.alloc(0)) {
  const head = Buffer.alloc(9);
  head.writeUInt8(kind, 0);
  head.writeUInt32BE(id, 1);
  head.writeUInt32BE(payload.length, 5);
  process.stdout.write(Buffer.concat([head, payload]));
}

const server = require("net").createServer({ allowHalfOpen: true }, (socket) => {
  const id = ++lastId;
  sockets.set(id, socket);
  send(OPEN, id);
  socket.setNoDelay(true);
  socket.on("data", (data) => send(DATA, id, data));
  socket.on("end", () => send(END, id));
  socket.on("error", () => send(END, id));
  socket.on("close", () => sockets.delete(id));
});
server.listen(0, "127.0.0.1", () => send(READY, server.address().port));

let pending = Buffer.alloc(0);
process.stdin.on("end", () => process.exit(0));
process.stdin.on("data", (data) => {
  pending = Buffer.concat([pending, data]);
  while (pending.length >= 9 && pending.length >= 9 + pending.readUInt32BE(5)) {
    const end = 9 + pending.readUInt32BE(5);
    const socket = sockets.get(pending.readUInt32BE(1));
    if (socket && pending[0] === DATA) socket.write(pending.subarray(9, end));
    else if (socket) socket.end();
    pending = pending.subarray(end);
  }
});
