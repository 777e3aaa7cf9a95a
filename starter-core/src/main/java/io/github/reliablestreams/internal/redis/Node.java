package io.github.reliablestreams.internal.redis;

/** A server's address: a host and port, or the path of a Unix socket. */
record Node(Kind kind, String host, int port) {

    enum Kind {
        SERVER,
        SENTINEL,
        SOCKET
    }

    static Node server(String host, int port) {
        return new Node(Kind.SERVER, host, port);
    }

    @Override
    public String toString() {
        return kind == Kind.SOCKET ? host : host + ":" + port;
    }
}
