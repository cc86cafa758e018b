/* Prices a book of European options, and values the whole book. */
#include <kiln.h>
#include <math.h>
#include <stdio.h>

#include "check.h"

enum { OPTIONS = 100000 };
static const float RATE = 0.02f, VOLATILITY = 0.3f;

/* Each `T x` takes an array or a scalar, so the same kernel serves a volatility for each option. */
static const char SIGNATURE[] = "T spot, T strike, T years, T rate, T volatility, T &call, T &put";
static const char PRICE[] = "T spread = volatility * sqrt(years);\n"
                            "T d1 = (log(spot / strike) + rate * years) / spread + spread / 2;\n"
                            "T d2 = d1 - spread;\n"
                            "T discounted = strike * exp(-rate * years);\n"
                            "call = spot * normcdf(d1) - discounted * normcdf(d2);\n"
                            "put = discounted * normcdf(-d2) - spot * normcdf(-d1);";

static float spots[OPTIONS], strikes[OPTIONS], years[OPTIONS], call_prices[OPTIONS],
    put_prices[OPTIONS];

static double plain_call_price(double spot, double strike, double time) {
    double spread = VOLATILITY * sqrt(time);
    double d1 = (log(spot / strike) + RATE * time) / spread + spread / 2;
    return (spot * erfc(-d1 / sqrt(2)) -
            strike * exp(-RATE * time) * erfc((spread - d1) / sqrt(2))) /
           2;
}

static void compare_with_plain_c(double book_value) {
    double total = 0;
    for (int k = 0; k < OPTIONS; k++) {
        double call = plain_call_price(spots[k], strikes[k], years[k]);
        double put = call - spots[k] + strikes[k] * exp(-(double)RATE * years[k]);
        expect_near("a call", call_prices[k], call, 1e-4);
        expect_near("a put", put_prices[k], put, 1e-4);
        total += call + put;
    }
    expect_near("the book", book_value, total, 1e-6 * total);
}

int main(void) {
    for (int k = 0; k < OPTIONS; k++) {
        spots[k] = (float)(50 + k % 101);
        strikes[k] = (float)(60 + k % 83);
        years[k] = (float)(1 + k % 59) / 12;
    }

    kiln_queue *queue;
    kiln_kernel *price, *value;
    check(kiln_queue_open(NULL, NULL, &queue));
    check(kiln_elementwise(SIGNATURE, PRICE, NULL, &price));
    check(kiln_reduction("T call, T put", "double", "call + put", "a + b", "0", NULL, &value));

    kiln_array *spot, *strike, *time, *call, *put;
    check(kiln_array_from_host(queue, KILN_FLOAT32, KILN_SHAPE(OPTIONS), spots, &spot));
    check(kiln_array_from_host(queue, KILN_FLOAT32, KILN_SHAPE(OPTIONS), strikes, &strike));
    check(kiln_array_from_host(queue, KILN_FLOAT32, KILN_SHAPE(OPTIONS), years, &time));

    double book_value;
    check(KILN_RUN(queue, price, spot, strike, time, RATE, VOLATILITY, KILN_NEW(&call),
                   KILN_NEW(&put)));
    check(KILN_RUN(queue, value, call, put, KILN_HOST(&book_value)));
    check(kiln_array_download(call, call_prices, sizeof call_prices));
    check(kiln_array_download(put, put_prices, sizeof put_prices));

    printf("%d calls and puts are worth %.0f\n", OPTIONS, book_value);
    compare_with_plain_c(book_value);

    kiln_array_free(spot);
    kiln_array_free(strike);
    kiln_array_free(time);
    kiln_array_free(call);
    kiln_array_free(put);
    kiln_kernel_free(price);
    kiln_kernel_free(value);
    kiln_queue_close(queue);
    return 0;
}
