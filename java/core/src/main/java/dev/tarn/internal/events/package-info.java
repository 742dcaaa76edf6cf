/** What Tarn tells the outside by itself: log lines and Flight Recorder events. */
package dev.tarn.internal.events;
