package io.github.reliablestreams.autoconfigure.endpoint;

import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import tools.jackson.databind.json.JsonMapper;

/**
 * The HTTP rules around the endpoint, which its operations can't apply as they see neither the request nor the
 * response. A filter for each web stack carries them out.
 */
final class Guard {

    /** The root of an endpoint that one of the application's filters has taken off the web. No path starts with it. */
    static final String NOWHERE = "nowhere";

    private static final String CONTENT_POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; "
            + "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
            + "require-trusted-types-for 'script'";

    private final Supplier<String> root;
    private final Permissions permissions;

    Guard(Supplier<String> root, Permissions permissions) {
        this.root = root;
        this.permissions = permissions;
    }

    boolean covers(String path) {
        return (path + "/").startsWith(root.get() + "/");
    }

    /** Sets the response's headers, and returns the whole answer if the request must not reach the endpoint. */
    @Nullable
    Answer check(Request request, HttpHeaders response) {
        response.set("Content-Security-Policy", CONTENT_POLICY);
        response.set("X-Frame-Options", "DENY");
        response.set("X-Content-Type-Options", "nosniff");
        response.setCacheControl("no-store");
        Answer answer = request.method().equals("POST") ? checkWrite(request) : dropTrailingSlash(request, response);
        if (answer != null) {
            response.setContentType(MediaType.APPLICATION_JSON);
        }
        return answer;
    }

    /** Only this path hands out Spring Security's CSRF token, since making one may start a session. */
    boolean offersToken(String path) {
        return path.equals(root.get() + "/" + StreamsEndpoint.PERMISSIONS);
    }

    static void offerToken(String headerName, String token, HttpHeaders response) {
        response.set("Streams-Csrf-Header", headerName);
        response.set("Streams-Csrf-Token", token);
    }

    private @Nullable Answer checkWrite(Request request) {
        if (isFromAnotherSite(request)) {
            return Answer.problem(
                    HttpStatus.FORBIDDEN,
                    "A page from another origin may change nothing. If this is the dashboard behind a proxy, serve it "
                            + "over HTTPS, or have the proxy pass the Host header on.");
        }
        String whyReadOnly = permissions.whyReadOnly();
        return whyReadOnly == null ? null : Answer.problem(HttpStatus.FORBIDDEN, whyReadOnly);
    }

    /** Holds even where CORS lets everyone in. Browsers say where a page is from only to HTTPS and to localhost. */
    private static boolean isFromAnotherSite(Request request) {
        String site = request.fetchSite();
        return site == null ? request.hasForeignOrigin().getAsBoolean() : !site.equals("same-origin");
    }

    /** The page's links are relative, so that they work behind any proxy. So is this redirect. */
    private @Nullable Answer dropTrailingSlash(Request request, HttpHeaders response) {
        if (!request.path().equals(root.get() + "/" + Page.PATH + "/")) {
            return null;
        }
        response.set(HttpHeaders.LOCATION, "../" + Page.PATH);
        return new Answer(HttpStatus.FOUND, new byte[0]);
    }

    record Request(String method, String path, @Nullable String fetchSite, BooleanSupplier hasForeignOrigin) {

        static final String FETCH_SITE = "Sec-Fetch-Site";
    }

    @SuppressWarnings("ArrayRecordComponent") // It is written once and never compared.
    record Answer(HttpStatus status, byte[] body) {

        static Answer problem(HttpStatus status, String error) {
            return new Answer(status, JsonMapper.shared().writeValueAsBytes(new Problem(error)));
        }
    }
}
