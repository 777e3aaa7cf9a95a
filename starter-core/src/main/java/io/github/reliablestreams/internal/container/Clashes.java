package io.github.reliablestreams.internal.container;

import io.github.reliablestreams.internal.config.ConfigurationException;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.observe.Text;
import java.util.List;

/** Keeps a definition's listener apart from the others. Annotated methods can form one listener, but a definition can't join one. */
final class Clashes {

    private Clashes() {}

    static void refuse(List<Subscription> defined, List<Subscription> others) {
        for (Subscription one : defined) {
            others.forEach(other -> refuse(one, other));
        }
    }

    private static void refuse(Subscription defined, Subscription other) {
        if (defined.id().equals(other.id())) {
            throw new ConfigurationException(
                    "A ListenerDefinition has the id " + Text.quote(defined.id()) + ", and so has another listener.",
                    "Give the definition another id or, to replace an earlier definition, unregister that first.");
        }
        if (!defined.isBroadcast()
                && defined.stream().equals(other.stream())
                && defined.group().equals(other.group())) {
            throw new ConfigurationException(
                    "The %s and the %s are both in group %s on %s, so each would get only some of the messages."
                            .formatted(
                                    defined.label(),
                                    other.label(),
                                    Text.quote(defined.group()),
                                    Text.quote(defined.stream())),
                    "Give the ListenerDefinition a group of its own, or let one handler take all the group's types.");
        }
    }
}
