// The price of a European call option, one per thread.
__device__ float normal_cdf(float x)
{
    return 0.5f + 0.5f * erff(x * 0.70710678f);
}

extern "C" __global__ void black_scholes(int n, float rate, float volatility, const float* spot,
                                         const float* strike, const float* years, float* price)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        float spread = volatility * sqrtf(years[i]);
        float drift = (rate + 0.5f * volatility * volatility) * years[i];
        float d1 = (logf(spot[i] / strike[i]) + drift) / spread;
        float discounted = strike[i] * expf(-rate * years[i]);
        price[i] = spot[i] * normal_cdf(d1) - discounted * normal_cdf(d1 - spread);
    }
}
