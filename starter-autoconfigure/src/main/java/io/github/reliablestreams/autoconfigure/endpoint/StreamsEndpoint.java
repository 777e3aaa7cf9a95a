package io.github.reliablestreams.autoconfigure.endpoint;

import io.github.reliablestreams.StreamAdmin;
import io.github.reliablestreams.StreamAdminException;
import java.security.Principal;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.annotation.RegisterReflectionForBinding;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.core.io.Resource;
import org.springframework.http.HttpStatus;

/**
 * Routes the endpoint's requests. Streams and groups are named in the query or the body, as servers and proxies
 * refuse or rewrite some characters in a path. No operation returns a publisher, so WebFlux runs them all off its event
 * loops. Their {@code parameters} come from the {@link Guard}.
 */
@WebEndpoint(id = StreamsEndpoint.ID, defaultAccess = Access.READ_ONLY)
@RegisterReflectionForBinding({
    Permissions.class,
    Problem.class,
    Reads.Overview.class,
    Reads.Names.class,
    Reads.Unfinished.class,
    Reads.Entries.class,
    Reads.DeadLetters.class,
    Reads.Errors.class,
    Writes.Outcome.class
})
final class StreamsEndpoint {

    static final String ID = "streams";
    static final String PERMISSIONS = "permissions";

    private static final String GROUP = "stream, group";
    private static final String PAGE = "from, order, limit";
    private static final String LETTERS = "stream, dryRun, all, " + Selection.NAMES;

    private final Permissions permissions;
    private final Reads reads;
    private final Writes writes;

    StreamsEndpoint(StreamAdmin admin, Permissions permissions) {
        this.permissions = permissions;
        this.reads = new Reads(admin, permissions.showPayloads());
        this.writes = new Writes(admin, permissions.showPayloads());
    }

    @ReadOperation
    public WebEndpointResponse<?> overview(@Nullable String parameters) {
        return answer(() -> reads.overview(new Input(parameters, "stream")));
    }

    @ReadOperation
    public WebEndpointResponse<?> read(@Selector String view, @Nullable String parameters) {
        if (view.equals(Page.PATH)) {
            return Page.html();
        }
        return answer(() -> switch (view) {
            case PERMISSIONS -> permissions;
            case "names" -> reads.names();
            case "unfinished" -> reads.unfinished(new Input(parameters, GROUP, "limit"));
            case "entries" -> reads.entries(new Input(parameters, "stream", PAGE));
            case "dead-letters" -> reads.deadLetters(new Input(parameters, "stream", Selection.NAMES, PAGE));
            case "errors" -> reads.errors(new Input(parameters, "stream", Selection.NAMES));
            default ->
                throw new Refusal(
                        HttpStatus.NOT_FOUND,
                        "GET has dashboard, permissions, names, unfinished, entries, dead-letters and errors. "
                                + "A stream is named in the query, as in ?stream=orders.");
        });
    }

    @ReadOperation
    public WebEndpointResponse<Resource> file(@Selector String folder, @Selector String name) {
        return folder.equals(Page.PATH) ? Page.file(name) : Page.notFound();
    }

    @WriteOperation
    public WebEndpointResponse<?> write(
            @Selector String action, @Nullable Principal user, @Nullable String parameters) {
        return answer(() -> {
            String whyReadOnly = permissions.whyReadOnly();
            if (whyReadOnly != null) {
                throw new Refusal(HttpStatus.FORBIDDEN, whyReadOnly);
            }
            Function<String, Writes.Order> taking =
                    names -> new Writes.Order(action, new Input(parameters, names), user);
            return switch (action) {
                case "replay" -> writes.replay(taking.apply(LETTERS));
                case "delete" -> writes.delete(taking.apply(LETTERS));
                case "pause" -> writes.pause(taking.apply(GROUP));
                case "resume" -> writes.resume(taking.apply(GROUP));
                case "seek" -> writes.seek(taking.apply(GROUP + ", to"));
                case "remove-group" -> writes.removeGroup(taking.apply(GROUP));
                default ->
                    throw new Refusal(
                            HttpStatus.NOT_FOUND, "POST has replay, delete, pause, resume, seek and remove-group.");
            };
        });
    }

    private static WebEndpointResponse<?> answer(Supplier<? extends OperationResponseBody> operation) {
        try {
            return new WebEndpointResponse<>(operation.get());
        } catch (Refusal e) {
            return problem(e.status(), e);
        } catch (IllegalArgumentException e) {
            return problem(HttpStatus.BAD_REQUEST, e);
        } catch (StreamAdminException e) {
            HttpStatus status = switch (e.reason()) {
                case NOT_FOUND -> HttpStatus.NOT_FOUND;
                case REFUSED -> HttpStatus.CONFLICT;
                case UNAVAILABLE -> HttpStatus.SERVICE_UNAVAILABLE;
            };
            return problem(status, e);
        }
    }

    private static WebEndpointResponse<Problem> problem(HttpStatus status, RuntimeException cause) {
        return new WebEndpointResponse<>(new Problem(String.valueOf(cause.getMessage())), status.value());
    }
}
