package io.github.reliablestreams.test;

import java.util.List;

/** Where servers run: this computer or a container. Both are driven by the same shell commands. */
interface Machine {

    /** The server's executable. */
    String binary();

    /** The server arguments that make its port reachable on this computer's loopback address, and nowhere else. */
    List<String> networkArgs();

    /** The parent of the servers' directories. When the JVM ends, it goes, and so does every server in it. */
    String directory();

    int reservePort();

    void releasePort(int port);

    /** Runs a command to its end and returns what it printed, or throws if it failed. */
    String run(List<String> command);
}
