package io.github.reliablestreams.internal.attempt;

import io.github.reliablestreams.internal.delivery.Failure;
import io.github.reliablestreams.internal.delivery.Outcome;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.entry.Entry;
import io.github.reliablestreams.internal.observe.Text;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Decides what becomes of a message that no method takes, and warns of each such type once. */
final class UnmatchedTypes {

    private static final Log log = LogFactory.getLog(UnmatchedTypes.class);
    private static final int MOST_WARNINGS = 20;

    private final Subscription subscription;
    private final Set<String> warnedOf = new HashSet<>();

    UnmatchedTypes(Subscription subscription) {
        this.subscription = subscription;
    }

    /** Returns {@link Outcome#IGNORED}, or throws a {@link Failure}. */
    Outcome outcomeOf(Entry entry) {
        boolean alwaysSkips = subscription.isBroadcast() || subscription.takesDeadLetters();
        if (alwaysSkips
                ? !subscription.routes().selectsByClass()
                : subscription.settings().ignoreUnmatched()) {
            return Outcome.IGNORED;
        }
        if (subscription.takesDeadLetters()) {
            return skipLetter("takes", entry);
        }
        String type = subscription.reader().type(entry.fields());
        String messages = type == null ? "a message with no type" : "type " + Text.quote(type);
        if (subscription.isBroadcast()) {
            warnOnce(messages, "skips such messages. To skip them in silence, name the type of each method.");
            return Outcome.IGNORED;
        }
        warnOnce(
                messages,
                "retries such messages, in case a newer instance knows them, and then dead-letters them. To acknowledge"
                        + " them instead, name the type of each method and set ignore-unmatched.");
        throw new Failure(Failure.Kind.UNMATCHED, reason(messages), null);
    }

    Outcome outcomeOfUndecodableLetter(Entry entry) {
        return skipLetter("can decode", entry);
    }

    private Outcome skipLetter(String lack, Entry letter) {
        String type = subscription.reader().type(letter.fields());
        String problem = lack + " a dead letter with " + (type == null ? "no type" : "type " + Text.quote(type));
        if (isNews(problem)) {
            log.warn("No method of " + subscription.label() + " " + problem
                    + ", so such letters are skipped, and stay in " + Text.quote(subscription.stream())
                    + ". To get them, add a method that takes only a DeadLetter.");
        }
        return Outcome.IGNORED;
    }

    private String reason(String messages) {
        return "No method takes " + messages + "; the listener takes "
                + Text.oneLine(new TreeSet<>(subscription.routes().byType().keySet()).toString())
                + ". Add a method for it, name it in a method's type, or give a method type = \"*\" to take the rest";
    }

    private synchronized boolean isNews(String warning) {
        return warnedOf.size() < MOST_WARNINGS && warnedOf.add(warning);
    }

    private void warnOnce(String messages, String consequence) {
        if (isNews(messages)) {
            log.warn(reason(messages) + ". Until then, " + subscription.label() + " " + consequence
                    + " If the type is in another field than "
                    + Text.quote(subscription.streamSettings().typeField()) + ", set the stream's type-field.");
        }
    }
}
