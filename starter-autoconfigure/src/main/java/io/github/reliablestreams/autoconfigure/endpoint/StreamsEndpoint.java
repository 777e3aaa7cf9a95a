package io.github.reliablestreams.autoconfigure.endpoint;

import io.github.reliablestreams.StreamAdmin;
import io.github.reliablestreams.StreamAdminException;
import java.security.Principal;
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
 * loops.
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

    private final Permissions permissions;
    private final Reads reads;
    private final Writes writes;

    StreamsEndpoint(StreamAdmin admin, Permissions permissions) {
        this.permissions = permissions;
        this.reads = new Reads(admin, permissions.showPayloads());
        this.writes = new Writes(admin);
    }

    @ReadOperation
    public WebEndpointResponse<?> overview(@Nullable String stream) {
        return answer(() -> reads.overview(stream));
    }

    @ReadOperation
    public WebEndpointResponse<?> read(
            @Selector String view,
            @Nullable String stream,
            @Nullable String ids,
            @Nullable String group,
            @Nullable String kind,
            @Nullable String error,
            @Nullable String errorId,
            @Nullable String since,
            @Nullable String until,
            @Nullable String from,
            @Nullable String order,
            @Nullable String limit) {
        if (view.equals(Page.PATH)) {
            return Page.html();
        }
        Selection selection = new Selection(ids, group, kind, error, errorId, since, until, permissions.showPayloads());
        return answer(() -> switch (view) {
            case PERMISSIONS -> permissions;
            case "names" -> reads.names();
            case "unfinished" ->
                reads.unfinished(Input.name("stream", stream), Input.name("group", group), Input.limit(limit));
            case "entries" -> reads.entries(Input.name("stream", stream), Input.browse(from, order, limit));
            case "dead-letters" ->
                reads.deadLetters(Input.name("stream", stream), selection.filter(), Input.browse(from, order, limit));
            case "errors" -> reads.errors(Input.name("stream", stream), selection.filter());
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

    /** Having parameters, it takes JSON alone, which no form and no simple cross-origin request can send. */
    @WriteOperation
    public WebEndpointResponse<?> write(
            @Selector String action,
            @Nullable Principal user,
            @Nullable String stream,
            @Nullable String ids,
            @Nullable String group,
            @Nullable String kind,
            @Nullable String error,
            @Nullable String errorId,
            @Nullable String since,
            @Nullable String until,
            @Nullable String all,
            @Nullable String dryRun,
            @Nullable String to) {
        Selection selection = new Selection(ids, group, kind, error, errorId, since, until, permissions.showPayloads());
        return answer(() -> {
            String whyReadOnly = permissions.whyReadOnly();
            if (whyReadOnly != null) {
                throw new Refusal(HttpStatus.FORBIDDEN, whyReadOnly);
            }
            Writes.Order order = new Writes.Order(action, Input.name("stream", stream), user);
            return switch (action) {
                case "replay" -> writes.replay(order, selection.filterToChange(all), Input.dryRun(dryRun));
                case "delete" -> writes.delete(order, selection.filterToChange(all), Input.dryRun(dryRun));
                case "pause" -> writes.pause(order, groupToChange(group, dryRun));
                case "resume" -> writes.resume(order, groupToChange(group, dryRun));
                case "seek" -> writes.seek(order, groupToChange(group, dryRun), Input.name("to", to));
                case "remove-group" -> writes.removeGroup(order, groupToChange(group, dryRun));
                default ->
                    throw new Refusal(
                            HttpStatus.NOT_FOUND, "POST has replay, delete, pause, resume, seek and remove-group.");
            };
        });
    }

    private static String groupToChange(@Nullable String group, @Nullable String dryRun) {
        if (dryRun != null && Input.dryRun(dryRun)) {
            throw new IllegalArgumentException("Only replay and delete have a dry run. Nothing was changed.");
        }
        return Input.name("group", group);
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
