package io.github.reliablestreams.internal.admin;

/** How many more steps of counting one request may ask of Redis. */
final class Allowance {

    private int steps;

    Allowance(int steps) {
        this.steps = steps;
    }

    /** Takes a step, if one is left. */
    boolean take() {
        boolean left = steps > 0;
        steps -= left ? 1 : 0;
        return left;
    }
}
