// The price of a European call option, one per thread.
float normal_cdf(float x)
{
    return 0.5f + 0.5f * erf(x * 0.70710678f);
}

__kernel void black_scholes(int n, float rate, float volatility, __global const float* spot,
                            __global const float* strike, __global const float* years, __global float* price)
{
    int i = get_global_id(0);
    if (i < n) {
        float spread = volatility * sqrt(years[i]);
        float drift = (rate + 0.5f * volatility * volatility) * years[i];
        float d1 = (log(spot[i] / strike[i]) + drift) / spread;
        float discounted = strike[i] * exp(-rate * years[i]);
        price[i] = spot[i] * normal_cdf(d1) - discounted * normal_cdf(d1 - spread);
    }
}
