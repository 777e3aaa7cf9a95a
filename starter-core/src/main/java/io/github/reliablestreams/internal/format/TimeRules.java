package io.github.reliablestreams.internal.format;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.Calendar;
import java.util.Date;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.util.StdDateFormat;

/** Tells seconds from milliseconds by a number's size, unless the application or the property has chosen a unit. */
final class TimeRules extends ValueRules {

    /** As seconds this is the year 5138, and as milliseconds 1973. */
    private static final BigDecimal FIRST_MILLISECONDS = BigDecimal.TEN.pow(11);

    private static final BigDecimal TOO_LARGE = BigDecimal.TEN.pow(14);

    private static final Pattern WITH_A_SPACE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d [\\d:.+Z-]+");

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
                || type == LocalDateTime.class
                || countsMilliseconds(type);
    }

    @Override
    public ValueDeserializer<?> createContextual(DeserializationContext context, @Nullable BeanProperty property) {
        return new TimeRules(
                _delegatee.createContextual(context, property), type, findFormatOverrides(context, property, type));
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context) {
        boolean text = parser.hasToken(JsonToken.VALUE_STRING);
        BigDecimal number = text && hasPattern(context) ? null : NumberRules.number(parser);
        if (number == null) {
            return text ? fromText(parser, context) : _delegatee.deserialize(parser, context);
        }
        if (type == LocalDate.class) {
            return day(parser, context);
        }
        return type == LocalDateTime.class || hasUnit(context)
                ? _delegatee.deserialize(parser, context)
                : instant(number, parser, context);
    }

    @Override
    protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> jackson) {
        return new TimeRules(jackson, type, format);
    }

    /** Python and SQL write a space where ISO-8601 has a T. The application's own format is tried first. */
    private Object fromText(JsonParser parser, DeserializationContext context) {
        try {
            return _delegatee.deserialize(parser, context);
        } catch (DatabindException unfit) {
            if (!WITH_A_SPACE.matcher(parser.getString()).matches()) {
                throw unfit;
            }
            return read('"' + parser.getString().replace(' ', 'T') + '"', context);
        }
    }

    /** Jackson would take 20270131 for a count of days. */
    private Object day(JsonParser parser, DeserializationContext context) {
        if (format.getShape().isNumeric()) {
            return read(parser.getString(), context);
        }
        return parser.hasToken(JsonToken.VALUE_STRING)
                ? _delegatee.deserialize(parser, context)
                : context.reportInputMismatch(
                        this,
                        "%s is not a date. Send one such as 2027-01-31, or declare the form with @JsonFormat",
                        parser.getString());
    }

    private Object instant(BigDecimal number, JsonParser parser, DeserializationContext context) {
        parser.streamReadConstraints().validateBigIntegerScale(number.scale());
        if (number.abs().compareTo(TOO_LARGE) >= 0) {
            return context.reportInputMismatch(
                    this,
                    "%s is too large for seconds or milliseconds since 1970. Send one of those, or ISO-8601 text",
                    parser.getString());
        }
        BigDecimal seconds = number.abs().compareTo(FIRST_MILLISECONDS) < 0 ? number : number.movePointLeft(3);
        BigDecimal exact = countsMilliseconds(type)
                ? seconds.movePointRight(3).setScale(0, RoundingMode.FLOOR)
                : seconds.setScale(9, RoundingMode.FLOOR);
        return read(exact.toPlainString(), context);
    }

    private boolean hasPattern(DeserializationContext context) {
        return format.hasPattern()
                || (countsMilliseconds(type) && !(context.getConfig().getDateFormat() instanceof StdDateFormat));
    }

    private boolean hasUnit(DeserializationContext context) {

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
