/** What a heap shows to the outside: its page, and objects for JMX and Flight Recorder. */
package dev.tarn.internal.report;
