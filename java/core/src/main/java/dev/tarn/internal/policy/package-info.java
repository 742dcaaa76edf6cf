/**
 * When a heap may grow, when it reclaims, when it refuses, and its background work. Time comes from
 * a {@link dev.tarn.internal.policy.Clock}, so a test can play an hour of load at once.
 */
package dev.tarn.internal.policy;
