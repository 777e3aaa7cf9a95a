package io.github.reliablestreams.internal.format;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.Calendar;
import java.util.Date;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.util.StdDateFormat;
import tools.jackson.databind.util.TokenBuffer;

/** Tells seconds from milliseconds by a number's size, unless the application or the property has chosen a unit. */
final class TimeRules extends DelegatingDeserializer {

    /** As seconds this is the year 5138, and as milliseconds 1973. */
    private static final BigDecimal FIRST_MILLISECONDS = BigDecimal.TEN.pow(11);

    private static final BigDecimal TOO_LARGE = BigDecimal.TEN.pow(14);

    private final Class<?> type;
    private final JsonFormat.Value format;

    TimeRules(ValueDeserializer<?> jackson, Class<?> type) {
        this(jackson, type, JsonFormat.Value.empty());
    }

    private TimeRules(ValueDeserializer<?> jackson, Class<?> type, JsonFormat.Value format) {
        super(jackson);
        this.type = type;
        this.format = format;
    }

    static boolean appliesTo(Class<?> type) {
        return type == Instant.class
                || type == OffsetDateTime.class
                || type == ZonedDateTime.class
                || type == LocalDate.class
                || countsMilliseconds(type);
    }

    @Override
    public ValueDeserializer<?> createContextual(DeserializationContext context, @Nullable BeanProperty property) {
        return new TimeRules(
                _delegatee.createContextual(context, property), type, findFormatOverrides(context, property, type));
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context) {
        BigDecimal number =
                parser.hasToken(JsonToken.VALUE_STRING) && hasPattern(context) ? null : NumberRules.number(parser);
        if (number == null || hasUnit(context)) {
            return _delegatee.deserialize(parser, context);
        }
        if (type == LocalDate.class) {
            return context.reportInputMismatch(
                    this,
                    "%s is not a date. Send one such as 2027-01-31, or declare the form with @JsonFormat",
                    parser.getString());
        }
        parser.streamReadConstraints().validateBigIntegerScale(number.scale());
        if (number.abs().compareTo(TOO_LARGE) >= 0) {
            return context.reportInputMismatch(
                    this,
                    "%s is too large for seconds or milliseconds since 1970. Send one of those, or ISO-8601 text",
                    parser.getString());
        }
        BigDecimal seconds = number.abs().compareTo(FIRST_MILLISECONDS) < 0 ? number : number.movePointLeft(3);
        TokenBuffer exact = context.bufferForInputBuffering(parser);
        if (countsMilliseconds(type)) {
            exact.writeNumber(
                    seconds.movePointRight(3).setScale(0, RoundingMode.FLOOR).longValue());
        } else {
            exact.writeNumber(seconds);
        }
        return _delegatee.deserialize(exact.asParserOnFirstToken(context), context);
    }

    @Override
    protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> jackson) {
        return new TimeRules(jackson, type, format);
    }

    private boolean hasPattern(DeserializationContext context) {
        return format.hasPattern()
                || (countsMilliseconds(type) && !(context.getConfig().getDateFormat() instanceof StdDateFormat));
    }

    private boolean hasUnit(DeserializationContext context) {
        if (type == LocalDate.class) {
            return format.getShape().isNumeric();
        }
        return format.getFeature(JsonFormat.Feature.READ_DATE_TIMESTAMPS_AS_NANOSECONDS) != null
                || !context.isEnabled(DateTimeFeature.READ_DATE_TIMESTAMPS_AS_NANOSECONDS)
                || (countsMilliseconds(type)
                        && (format.getShape().isNumeric()
                                || context.isEnabled(DateTimeFeature.WRITE_DATES_AS_TIMESTAMPS)));
    }

    private static boolean countsMilliseconds(Class<?> type) {
        return Date.class.isAssignableFrom(type) || Calendar.class.isAssignableFrom(type);
    }
}
