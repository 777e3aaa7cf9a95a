package io.github.reliablestreams.autoconfigure.endpoint;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Objects;
import org.springframework.http.HttpHeaders;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.web.cors.CorsUtils;

/** Applies the {@link Guard} in a servlet container, after Spring Security. */
final class ServletGuardFilter extends HttpFilter {

    // By name, so that the class is loaded only where Spring Security has left a token.
    private static final String TOKEN = "org.springframework.security.web.csrf.CsrfToken";

    private final transient Guard guard;

    ServletGuardFilter(Guard guard) {
        this.guard = guard;
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        // The endpoint's path starts after the dispatcher servlet's own prefix, if it has one.
        String path = Objects.requireNonNullElse(request.getPathInfo(), request.getServletPath());
        if (!guard.covers(path)) {
            chain.doFilter(request, response);
            return;
        }
        HttpHeaders headers = new HttpHeaders();
        String fetchSite = request.getHeader(Guard.Request.FETCH_SITE);
        Guard.Answer answer = guard.check(
                new Guard.Request(request.getMethod(), path, fetchSite, () -> CorsUtils.isCorsRequest(request)),
                headers);
        if (guard.offersToken(path) && request.getAttribute(TOKEN) instanceof CsrfToken token) {
            Guard.offerToken(token.getHeaderName(), token.getToken(), headers);
        }
        headers.toSingleValueMap().forEach(response::setHeader);
        if (answer == null) {
            chain.doFilter(request, response);
        } else {
            response.setStatus(answer.status().value());
            response.getOutputStream().write(answer.body());
        }
    }
}
