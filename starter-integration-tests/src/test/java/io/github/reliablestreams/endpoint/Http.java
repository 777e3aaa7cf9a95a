package io.github.reliablestreams.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Calls the endpoint as curl would. Parameters and headers are names and values, in turn. */
record Http(String root) {

    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    Reply get(String path, Object... parameters) {
        String query = pairs(parameters).entrySet().stream()
                .map(pair ->
                        pair.getKey() + "=" + URLEncoder.encode(pair.getValue().toString(), UTF_8))
                .collect(Collectors.joining("&"));
        return send("GET", query.isEmpty() ? path : path + "?" + query, "");
    }

    Reply post(String path, Object... parameters) {
        return send("POST", path, json(parameters), "Content-Type", "application/json");
    }

    Reply send(String method, String path, String body, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(root + path))
                .method(method, HttpRequest.BodyPublishers.ofString(body));
        pairs((Object[]) headers).forEach((name, value) -> request.header(name, value.toString()));
        try {
            return new Reply(CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static String json(Object... parameters) {
        return JsonMapper.shared().writeValueAsString(pairs(parameters));
    }

    private static Map<String, Object> pairs(Object... namesAndValues) {
        Map<String, Object> pairs = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            pairs.put((String) namesAndValues[i], namesAndValues[i + 1]);
        }
        return pairs;
    }

    record Reply(HttpResponse<String> response) {

        int status() {
            return response.statusCode();
        }

        String body() {
            return response.body();
        }

        String header(String name) {
            return response.headers().firstValue(name).orElse(null);
        }

        /** Returns the body of a success. */
        JsonNode ok() {
            assertThat(status()).as(body()).isEqualTo(200);
            return JsonMapper.shared().readTree(body());
        }

        void isRefused(int status, String... explanation) {
            assertThat(status()).as(body()).isEqualTo(status);
            assertThat(JsonMapper.shared().readTree(body()).get("error").asString())
                    .contains(explanation);
        }
    }
}
