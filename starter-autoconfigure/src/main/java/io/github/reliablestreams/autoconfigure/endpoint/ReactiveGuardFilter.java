package io.github.reliablestreams.autoconfigure.endpoint;

import java.util.stream.Collectors;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.PathContainer.PathSegment;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.security.web.server.csrf.CsrfToken;
import org.springframework.web.cors.reactive.CorsUtils;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Applies the {@link Guard} on WebFlux, after Spring Security. */
final class ReactiveGuardFilter implements WebFilter {

    // By name, so that the class is loaded only where Spring Security has left a token.
    private static final String TOKEN = "org.springframework.security.web.server.csrf.CsrfToken";

    private final Guard guard;

    ReactiveGuardFilter(Guard guard) {
        this.guard = guard;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        ServerHttpRequest request = exchange.getRequest();
        String path = decoded(request.getPath().pathWithinApplication());
        if (!guard.covers(path)) {
            return chain.filter(exchange);
        }
        ServerHttpResponse response = exchange.getResponse();
        String fetchSite = request.getHeaders().getFirst(Guard.Request.FETCH_SITE);
        Guard.Answer answer = guard.check(
                new Guard.Request(request.getMethod().name(), path, fetchSite, () -> CorsUtils.isCorsRequest(request)),
                response.getHeaders());
        if (answer != null) {
            response.setStatusCode(answer.status());
            return response.writeWith(Mono.just(response.bufferFactory().wrap(answer.body())));
        }
        Mono<Object> token =
                guard.offersToken(path) ? exchange.getAttributeOrDefault(TOKEN, Mono.empty()) : Mono.empty();
        return token.doOnNext(found -> {
                    CsrfToken csrf = (CsrfToken) found;
                    Guard.offerToken(csrf.getHeaderName(), csrf.getToken(), response.getHeaders());
                })
                .then(Mono.defer(() -> chain.filter(exchange)));
    }

    /** The path as the endpoint's mapping sees it, so that no other spelling gets past the guard. */
    private static String decoded(PathContainer path) {
        return path.elements().stream()
                .map(element -> element instanceof PathSegment segment ? segment.valueToMatch() : element.value())
                .collect(Collectors.joining());
    }
}
