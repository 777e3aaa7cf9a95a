package io.github.reliablestreams.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.sync.RedisCommands;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class RedisServerTest {

    private static final RedisClient client = RedisClient.create();

    @AfterAll
    static void closeClient() {
        client.close();
    }

    @Test
    void serversAreIndependent() {
        try (RedisServer one = RedisServer.start();
                RedisServer other = RedisServer.start()) {
            write(one);

            assertThat(read(one)).isEqualTo("value");
            assertThat(read(other)).isNull();
        }
    }

    @Test
    void nothingIsPersistedByDefault() {
        try (RedisServer server = RedisServer.start()) {
            write(server);
            server.restart();

            assertThat(read(server)).isNull();
        }
    }

    @Test
    void persistedDataSurvivesAKillButNotAnEmptyRestart() {
        try (RedisServer server = RedisServer.start("--appendonly", "yes", "--appendfsync", "always")) {
            write(server);
            server.kill();
            assertGone(server.port());

            server.restart();
            assertThat(read(server)).isEqualTo("value");

            server.restartEmpty();
            assertThat(read(server)).isNull();
        }
    }

    @Test
    void aStopLetsTheServerSaveAndAKillDoesNot() {
        try (RedisServer server = RedisServer.start("--save", "3600", "1")) {
            write(server);
            server.kill();
            server.restart();
            assertThat(read(server)).isNull();

            write(server);
            server.stop();
            assertGone(server.port());
            server.restart();
            assertThat(read(server)).isEqualTo("value");
        }
    }

    @Test
    void serversReachEachOtherAtTheAddressesThatTheTestUses() {
        try (RedisServer primary = RedisServer.start("--repl-diskless-sync", "no");
                RedisServer replica = RedisServer.start("--replicaof", primary.host(), "" + primary.port())) {
            write(primary);

            await().ignoreExceptions().until(() -> "value".equals(read(replica)));
        }
    }

    @Test
    void argumentsReachTheServerAsWritten() {
        String password = "a b'$HOME;\"c";
        try (RedisServer server = RedisServer.start("--requirepass", password);
                StatefulRedisConnection<String, String> connection =
                        client.connect(RedisURI.Builder.redis(server.host(), server.port())
                                .withPassword(password.toCharArray())
                                .build())) {
            assertThat(connection.sync().configGet("requirepass")).containsValue(password);
        }
    }

    @Test
    void aBadArgumentFailsWithTheServersOwnWords() {
        assertThatIllegalStateException()
                .isThrownBy(() -> RedisServer.start("--maxmemory-policy", "forget-it"))
                .withMessageContainingAll("did not start", "forget-it");
    }

    @Test
    void anArgumentThatWouldLoseTrackOfTheServerIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RedisServer.start("--daemonize", "yes"))
                .withMessageContaining("--daemonize");
    }

    @Test
    void aServerThatHasTakenThePortIsNeitherMistakenForThisOneNorEmptied() {
        try (RedisServer server = RedisServer.start();
                RedisServer other = RedisServer.start()) {
            write(other);
            server.kill();
            call(other.port(), redis -> redis.configSet("port", String.valueOf(server.port())));

            assertThatIllegalStateException().isThrownBy(server::restart).withMessageContaining("Another server");
            assertThatIllegalStateException().isThrownBy(server::empty).withMessageContaining("Another server");
            assertThat(read(server)).isEqualTo("value");
        }
    }

    @Test
    void aClosedServerStaysClosed() {
        RedisServer server = RedisServer.start();
        server.close();
        server.close();

        assertGone(server.port());
        assertThatIllegalStateException().isThrownBy(server::restart).withMessageContaining("closed");
    }

    @Test
    void aServerDoesNotOutliveAKilledJvm() throws IOException {
        Process jvm = startOwner();
        try {
            int port = Integer.parseInt(jvm.inputReader().readLine());
            assertThat(call(port, RedisCommands::ping)).isEqualTo("PONG");

            jvm.destroyForcibly();

            await().atMost(Duration.ofSeconds(60)).untilAsserted(() -> assertGone(port));
        } finally {
            jvm.destroyForcibly();
        }
    }

    @Test
    void aStoppedServerKeepsItsPortFromOtherJvmsUntilItsOwnEnds() throws IOException {
        Process jvm = startOwner();
        try {
            int port = Integer.parseInt(jvm.inputReader().readLine());
            jvm.getOutputStream().write('\n');
            jvm.getOutputStream().flush();
            await().untilAsserted(() -> assertGone(port));

            assertThat(Ports.tryToReserve(port)).isFalse();

            jvm.destroyForcibly().onExit().join();
            assertThat(Ports.tryToReserve(port)).isTrue();
            Ports.release(port);
        } finally {
            jvm.destroyForcibly();
        }
    }

    private static Process startOwner() throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), Owner.class.getName())
                .redirectError(Redirect.DISCARD)
                .start();
    }

    /** Starts a server, prints its port, stops it at the first input and never closes it. */
    public static final class Owner {

        private Owner() {}

        public static void main(String[] args) throws IOException {
            RedisServer server = RedisServer.start();
            System.out.println(server.port());
            System.in.read();
            server.stop();
            System.in.readAllBytes();
        }
    }

    private static void write(RedisServer server) {
        call(server.port(), redis -> redis.set("key", "value"));
    }

    private static String read(RedisServer server) {
        return call(server.port(), redis -> redis.get("key"));
    }

    private static void assertGone(int port) {
        assertThatExceptionOfType(RedisException.class).isThrownBy(() -> call(port, RedisCommands::ping));
    }

    private static String call(int port, Function<RedisCommands<String, String>, String> command) {
        try (StatefulRedisConnection<String, String> connection = client.connect(RedisURI.create("127.0.0.1", port))) {
            return command.apply(connection.sync());
        }
    }
}
