package io.github.reliablestreams.autoconfigure.endpoint;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.core.env.Environment;

/**
 * What the endpoint may do and show.
 *
 * @param whyReadOnly the setting that forbids changes, or null if they are allowed
 */
record Permissions(@Nullable String whyReadOnly, boolean showPayloads) implements OperationResponseBody {

    private static final String ACCESS = "management.endpoint.streams.access";

    /** Only this endpoint's own setting opens it, as a default for all endpoints may be older than the starter. */
    static Permissions from(Environment environment, EndpointAccessResolver resolver, boolean showPayloads) {
        if (environment.getProperty(ACCESS, Access.class) != Access.UNRESTRICTED) {
            return new Permissions("The endpoint is read-only until " + ACCESS + "=unrestricted is set.", showPayloads);
        }
        if (resolver.accessFor(EndpointId.of(StreamsEndpoint.ID), Access.READ_ONLY) != Access.UNRESTRICTED) {
            return new Permissions(
                    "The endpoint is read-only, since management.endpoints.access.max-permitted allows no more.",
                    showPayloads);
        }
        return new Permissions(null, showPayloads);
    }
}
