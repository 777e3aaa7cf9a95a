package io.github.reliablestreams.internal.client;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCredentialsProvider;
import io.lettuce.core.RedisURI;
import io.lettuce.core.StaticCredentialsProvider;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.metrics.CommandLatencyRecorder;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.resource.ClientResources;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.connection.lettuce.RedisCredentialsProviderFactory;
import org.springframework.util.StringUtils;

/** Opens connections with the application's TLS, credentials and database, on a Lettuce client of our own. */
final class Connector {

    static final Duration TIMEOUT = Duration.ofSeconds(3);

    private final RedisConfiguration server;
    private final LettuceClientConfiguration application;
    private final int database;
    private final ClientResources resources;
    private final RedisClient client;

    Connector(LettuceConnectionFactory factory, RedisConfiguration server) {
        this.server = server;
        this.application = factory.getClientConfiguration();
        this.database = factory.getDatabase();
        this.resources = resources(application);
        this.client = RedisClient.create(resources);
        client.setOptions(options(application.getClientOptions().orElseGet(ClientOptions::create)));
    }

    CompletableFuture<Connection> connect(Node node, Connection.Observer observer) {
        long startedAt = System.nanoTime();
        return client.connectAsync(ByteArrayCodec.INSTANCE, uri(node))
                .toCompletableFuture()
                .thenApply(channel -> new Connection(node, channel, startedAt, observer));
    }

    void close() {
        client.shutdown(Duration.ZERO, TIMEOUT);
        resources.shutdown(0, TIMEOUT.toMillis(), MILLISECONDS).awaitUninterruptibly(TIMEOUT.toMillis());
    }

    /** Takes how the application reaches servers, but not its tracing, which would record every poll. */
    private static ClientResources resources(LettuceClientConfiguration application) {
        ClientResources.Builder builder = ClientResources.builder();
        application
                .getClientResources()
                .ifPresent(theirs -> builder.nettyCustomizer(theirs.nettyCustomizer())
                        .socketAddressResolver(theirs.socketAddressResolver())
                        .addressResolverGroup(theirs.addressResolverGroup()));
        return builder.commandLatencyRecorder(CommandLatencyRecorder.disabled()).build();
    }

    private static ClientOptions options(ClientOptions theirs) {
        return theirs.mutate()
                .autoReconnect(false)
                .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                .protocolVersion(ProtocolVersion.RESP2)
                .pingBeforeActivateConnection(true)
                .requestQueueSize(Integer.MAX_VALUE)
                .useHashIndexQueue(false)
                .timeoutOptions(TimeoutOptions.builder().timeoutCommands(false).build())
                .socketOptions(theirs.getSocketOptions()
                        .mutate()
                        .connectTimeout(TIMEOUT)
                        .build())
                .build();
    }

    private RedisURI uri(Node node) {
        RedisURI.Builder uri = node.kind() == Node.Kind.SOCKET
                ? RedisURI.Builder.socket(node.host())
                : RedisURI.Builder.redis(node.host(), node.port())
                        .withSsl(application.isUseSsl())
                        .withVerifyPeer(application.getVerifyMode())
                        .withStartTls(application.isStartTls());
        application.getClientName().ifPresent(uri::withClientName);
        return uri.withTimeout(TIMEOUT)
                .withDatabase(node.kind() == Node.Kind.SENTINEL ? 0 : database)
                .withAuthentication(credentials(node))
                .build();
    }

    private RedisCredentialsProvider credentials(Node node) {
        RedisCredentialsProviderFactory factory =
                application.getRedisCredentialsProviderFactory().orElseGet(ConfiguredCredentials::new);
        return node.kind() == Node.Kind.SENTINEL
                ? factory.createSentinelCredentialsProvider((RedisSentinelConfiguration) server)
                : requireNonNull(factory.createCredentialsProvider(server));
    }

    private static final class ConfiguredCredentials implements RedisCredentialsProviderFactory {

        /** Unlike the default, this logs in as a user who has no password, as the application's connections do. */
        @Override
        public RedisCredentialsProvider createCredentialsProvider(RedisConfiguration configuration) {
            var login = (RedisConfiguration.WithAuthentication) configuration;
            String user = StringUtils.hasText(login.getUsername()) ? login.getUsername() : null;
            char[] password = login.getPassword().toOptional().orElse(user == null ? null : new char[0]);
            return new StaticCredentialsProvider(user, password);
        }
    }
}
