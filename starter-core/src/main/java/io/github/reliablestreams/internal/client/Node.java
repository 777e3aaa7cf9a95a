package io.github.reliablestreams.internal.client;

/** A server's address: a host and port, or the path of a Unix socket. */
public record Node(Kind kind, String host, int port) {

    public enum Kind {
        SERVER,
        SENTINEL,
        SOCKET
    }

    public static Node server(String host, int port) {
        return new Node(Kind.SERVER, host, port);
    }

    @Override
    public String toString() {
        return kind == Kind.SOCKET ? host : host + ":" + port;
    }
}
