package io.github.reliablestreams.autoconfigure;

import io.github.reliablestreams.StreamAdmin;
import io.github.reliablestreams.internal.admin.DefaultStreamAdmin;
import io.github.reliablestreams.internal.admin.InboxView;
import io.github.reliablestreams.internal.admin.KnownStreams;
import io.github.reliablestreams.internal.admin.OutboxView;
import io.github.reliablestreams.internal.admin.Statistics;
import io.github.reliablestreams.internal.admin.StreamGauges;
import io.github.reliablestreams.internal.config.Settings;
import io.github.reliablestreams.internal.container.Listeners;
import io.github.reliablestreams.internal.observe.Meters;
import io.github.reliablestreams.internal.store.Redis;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/** Sets up {@link StreamAdmin} and the gauges. */
@AutoConfiguration(after = ReliableStreamsAutoConfiguration.class)
@ConditionalOnBean(Redis.class)
public final class StreamAdminAutoConfiguration {

    @Bean
    KnownStreams reliableStreamsKnownStreams(Settings settings, Meters meters, Listeners listeners) {
        return new KnownStreams(settings, meters, listeners::groupsByStream);
    }

    @Bean
    Statistics reliableStreamsStatistics() {
        return new Statistics();
    }

    @Bean
    @ConditionalOnMissingBean
    StreamAdmin streamAdmin(
            Redis redis,
            Settings settings,
            KnownStreams known,
            Statistics statistics,
            ObjectProvider<OutboxView> outbox,
            ObjectProvider<InboxView> inbox) {
        return new DefaultStreamAdmin(
                redis,
                settings,
                known,
                statistics,
                outbox.getIfAvailable(() -> OutboxView.NONE),
                inbox.getIfAvailable(() -> InboxView.NONE));
    }

    @Bean
    StreamGauges reliableStreamsGauges(Redis redis, KnownStreams known, Statistics statistics, Listeners listeners) {
        StreamGauges gauges = new StreamGauges(redis, known, statistics, StreamGauges.INTERVAL);
        listeners.onChange(gauges::noteChangedListeners);
        return gauges;
    }
}
