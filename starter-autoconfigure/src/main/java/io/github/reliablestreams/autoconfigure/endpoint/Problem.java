package io.github.reliablestreams.autoconfigure.endpoint;

import org.springframework.boot.actuate.endpoint.OperationResponseBody;

/** The body of a refusal or failure. Boot's own error responses leave the message out. */
record Problem(String error) implements OperationResponseBody {}
