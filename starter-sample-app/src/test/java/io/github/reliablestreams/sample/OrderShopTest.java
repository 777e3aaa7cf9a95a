package io.github.reliablestreams.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.reliablestreams.test.RedisServer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.json.JsonMapper;

@ExtendWith(OutputCaptureExtension.class)
class OrderShopTest {

    private static final HttpClient HTTP = HttpClient.newHttpClient();

    private static RedisServer redis;
    private static ConfigurableApplicationContext shop;

    @BeforeAll
    static void openShop() {
        redis = RedisServer.start();
        shop = SpringApplication.run(
                OrderShop.class,
                "--spring.data.redis.host=" + redis.host(),
                "--spring.data.redis.port=" + redis.port());
    }

    @AfterAll
    static void closeShop() {
        shop.close();
        redis.close();
    }

    @Test
    void theTourShowsASuccessARetryADuplicateAndADeadLetter(CapturedOutput output) {
        assertThat(output.getOut())
                .containsSubsequence(
                        "Order 1: charged 24.90 on attempt 1",
                        "Order 1: shipped",
                        "Order 2: attempt 1 timed out",
                        "Order 2: charged 24.90 on attempt 2",
                        "Order 1: skipped as a duplicate",
                        "Order 3: dead letter in orders:dlq after attempt 3",
                        "The shop is open")
                .containsOnlyOnce("Order 1: charged")
                .containsPattern("Sent 5000 page views; the stream keeps 1[01]\\d\\d\\b");
    }

    @Test
    void anOrderOverHttpIsShipped() throws Exception {
        awaitStatus(post("{\"item\": \"kettle\", \"amount\": 10, \"card\": \"visa\"}"), "SHIPPED");
    }

    @Test
    void aDeclinedOrderFails() throws Exception {
        awaitStatus(post("{\"item\": \"kettle\", \"amount\": 10, \"card\": \"stolen\"}"), "FAILED");
    }

    @Test
    void anIncompleteOrderIsRefusedByName() throws Exception {
        HttpResponse<String> refusal = post("{\"item\": \"kettle\", \"card\": \"visa\"}");

        assertThat(refusal.statusCode()).isEqualTo(400);
        assertThat(refusal.body()).contains("amount");
    }

    @Test
    void aProductPageIsServed() throws Exception {
        assertThat(send(request("/products/kettle")).body()).contains("\"item\":\"kettle\"");
    }

    private static void awaitStatus(HttpResponse<String> accepted, String status) {
        assertThat(accepted.statusCode()).isEqualTo(202);
        String orderId =
                JsonMapper.shared().readTree(accepted.body()).get("orderId").asString();
        await().atMost(Duration.ofSeconds(60))
                .untilAsserted(() ->
                        assertThat(send(request("/orders/" + orderId)).body()).contains(status));
    }

    private static HttpResponse<String> post(String order) throws Exception {
        return send(request("/orders")
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(order)));
    }

    private static HttpRequest.Builder request(String path) {
        String port = shop.getEnvironment().getProperty("local.server.port");
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
    }

    private static HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
        return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }
}
