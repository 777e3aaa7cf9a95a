package io.github.reliablestreams.autoconfigure.endpoint;

import io.github.reliablestreams.StreamAdmin;
import io.github.reliablestreams.autoconfigure.StreamAdminAutoConfiguration;
import java.util.Objects;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.EndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.endpoint.expose.EndpointExposure;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;

/** Sets up the Actuator endpoint {@code streams} and its dashboard, once the endpoint is exposed on the web. */
@AutoConfiguration(after = {StreamAdminAutoConfiguration.class, EndpointAutoConfiguration.class})
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnWebApplication
@ConditionalOnAvailableEndpoint(endpoint = StreamsEndpoint.class, exposure = EndpointExposure.WEB)
@ConditionalOnBean({StreamAdmin.class, EndpointAccessResolver.class})
@EnableConfigurationProperties(StreamsEndpointProperties.class)
@ImportRuntimeHints(Page.Hints.class)
public final class StreamsEndpointAutoConfiguration {

    @Bean
    Permissions streamsEndpointPermissions(
            Environment environment, EndpointAccessResolver resolver, StreamsEndpointProperties properties) {
        return Permissions.from(environment, resolver, properties.showPayloads());
    }

    @Bean
    StreamsEndpoint streamsEndpoint(StreamAdmin admin, Permissions permissions) {
        return new StreamsEndpoint(admin, permissions);
    }

    /** Asks for the path late: a servlet filter is made early, and would take every endpoint's beans with it. */
    @Bean
    Guard streamsEndpointGuard(ObjectProvider<PathMappedEndpoints> paths, Permissions permissions) {
        EndpointId id = EndpointId.of(StreamsEndpoint.ID);
        // A path mapping may start with a slash, which is then doubled here but not in the endpoint's routes.
        return new Guard(
                SingletonSupplier.of(() -> Objects.toString(paths.getObject().getPath(id), Guard.NOWHERE)
                        .replace("//", "/")),
                permissions);
    }
}
