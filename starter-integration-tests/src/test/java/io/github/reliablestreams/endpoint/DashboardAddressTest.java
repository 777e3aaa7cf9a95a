package io.github.reliablestreams.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.TestStream;
import io.github.reliablestreams.fixture.Topology;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The dashboard works wherever the endpoint is put, and for no page but its own. */
class DashboardAddressTest {

    private static final Topology REDIS = Deployment.STANDALONE.shared();

    private static Browser browser;

    private final TestStream stream = Letters.withGroups(TestStream.on(REDIS), "billing");
    private HttpServer server;

    @BeforeAll
    static void start() {
        browser = new Browser();
    }

    @AfterEach
    void leave() {
        browser.leave();
        if (server != null) {
            server.stop(0);
        }
    }

    @AfterAll
    static void stop() {
        browser.close();
    }

    @ParameterizedTest
    @EnumSource(Stack.class)
    void onTheManagementPortUnderItsOwnPaths(Stack stack) {
        try (App app = builder(stack)
                .property("management.server.port", 0)
                .property("management.server.address", "127.0.0.1")
                .property("management.server.base-path", "/admin")
                .property("management.endpoints.web.base-path", "/")
                .property("management.endpoints.web.path-mapping.streams", "redis/queues")
                .start()) {
            // Over plain HTTP to a named host, a browser sends no Sec-Fetch-Site.
            deleteADeadLetterAt(
                    WebApp.address(app).replace("127.0.0.1", "shop.test") + "/admin/redis/queues/dashboard/");

            String port = app.context().getEnvironment().getProperty("local.server.port");
            assertThat(new Http("http://127.0.0.1:" + port)
                            .get("/redis/queues/dashboard/")
                            .status())
                    .isEqualTo(404);
        }
    }

    @ParameterizedTest
    @EnumSource(Stack.class)
    void underAContextPathBehindAProxyThatAddsAPrefix(Stack stack) throws IOException {
        try (App app = builder(stack)
                .property("server.servlet.context-path", "/shop")
                .property("spring.mvc.servlet.path", "/api")
                .property("spring.webflux.base-path", "/shop/api")
                .property("management.endpoints.web.path-mapping.streams", "/queues")
                .start()) {
            Http application = new Http(WebApp.address(app) + "/shop/api");
            String proxy = serve(exchange -> forward(exchange, "/tools", application));

            deleteADeadLetterAt(proxy + "/tools/actuator/queues/dashboard/");
        }
    }

    @Test
    void anotherSitesPageCanNeitherWriteNorFrameIt() throws IOException {
        Letters.add(stream, "billing", "handler", "boom", "payload", "a");
        try (App app = builder(Stack.MVC)
                .property("management.endpoints.web.cors.allowed-origins", "*")
                .property("management.endpoints.web.cors.allowed-methods", "*")
                .property("management.endpoints.web.cors.allowed-headers", "*")
                .start()) {
            browser.open(serve(exchange -> respond(exchange, 200, "<!doctype html><body>")));

            browser.run("""
                    const [endpoint, body] = arguments;
                    const address = `${endpoint}/delete`;
                    await fetch(address, { method: 'POST', mode: 'no-cors' });
                    await fetch(address, { method: 'POST', mode: 'no-cors', body });
                    await fetch(address, { method: 'POST', mode: 'no-cors', body: new FormData() });
                    await fetch(address, { method: 'POST', headers: { 'Content-Type': 'application/json' }, body }).catch(() => {});
                    const frame = Object.assign(document.createElement('iframe'), { src: `${endpoint}/dashboard` });
                    await new Promise(loaded => { frame.onload = loaded; document.body.append(frame); });
                    """, WebApp.endpoint(app), Http.json("stream", stream.name(), "all", true, "dryRun", false));

            assertThat(stream.deadLetters().length()).isOne();
            assertThat(browser.leave()).anyMatch(line -> line.contains("frame-ancestors"));
        }
    }

    private App.Builder builder(Stack stack) {
        return WebApp.open(stack, REDIS.properties())
                .property("reliable-streams.streams." + stream.name() + ".max-length", 9);
    }

    private void deleteADeadLetterAt(String address) {
        Letters.add(stream, "billing", "handler", "boom", "payload", "a");
        browser.open(address);

        browser.click(".errors .delete");
        browser.click("dialog .danger");

        browser.sees("#toasts", "Deleted 1 dead letter");
        assertThat(stream.deadLetters().length()).isZero();
        assertThat(browser.leave()).isEmpty();
    }

    private String serve(HttpHandler handler) throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", handler);
        server.start();
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    /** Like the plainest proxy, it tells the application nothing of its prefix or host, and rewrites no answer. */
    private static void forward(HttpExchange exchange, String prefix, Http application) throws IOException {
        String target = exchange.getRequestURI().toString();
        if (!target.startsWith(prefix + "/")) {
            respond(exchange, 404, "");
            return;
        }
        String[] headers = Stream.of("Accept", "Content-Type", "Origin", "Sec-Fetch-Site")
                .filter(exchange.getRequestHeaders()::containsKey)
                .flatMap(name -> Stream.of(name, exchange.getRequestHeaders().getFirst(name)))
                .toArray(String[]::new);
        String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        Http.Reply reply =
                application.send(exchange.getRequestMethod(), target.substring(prefix.length()), body, headers);
        for (String name : List.of("Content-Type", "Content-Security-Policy", "Location")) {
            reply.response()
                    .headers()
                    .firstValue(name)
                    .ifPresent(value -> exchange.getResponseHeaders().set(name, value));
        }
        respond(exchange, reply.status(), reply.body());
    }

    private static void respond(HttpExchange exchange, int status, String body) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.getBytes(UTF_8));
        }
    }
}
