package io.github.reliablestreams.test;

/** Run by the build before any test. If no server will start, it prints why and exits with a failure. */
public final class FindRedis {

    private FindRedis() {}

    public static void main(String[] args) {
        try {
            RedisServer.start().close();
        } catch (RuntimeException e) {
            System.out.println(e.getMessage());
            System.exit(1);
        }
        System.exit(0);
    }
}
