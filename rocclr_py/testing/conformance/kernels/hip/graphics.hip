#include <hip/hip_runtime.h>

// Helpers of the kind that projects carry along, some of which HIP has too.
inline __host__ __device__ float3 operator+(float3 a, float3 b) {
    return make_float3(a.x + b.x, a.y + b.y, a.z + b.z);
}
inline __host__ __device__ float3 operator*(float3 a, float s) {
    return make_float3(a.x * s, a.y * s, a.z * s);
}
inline __host__ __device__ float dot(float3 a, float3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
inline __device__ float3 normalize(float3 v) { return v * rsqrtf(dot(v, v)); }
inline __device__ float clamp(float v, float low, float high) { return fmaxf(low, fminf(v, high)); }
inline __device__ int clamp(int v, int low, int high) { return max(low, min(v, high)); }
inline __device__ float mix(float a, float b, float t) { return a + t * (b - a); }

struct Ray {
    float3 origin, direction;
    __device__ float3 at(float t) const { return origin + direction * t; }
};

struct Sphere {
    float3 centre;
    float radius, shade;

    __device__ bool hit(const Ray &ray, float &nearest) const {
        float3 offset = ray.origin + centre * -1.0f;
        float b = dot(offset, ray.direction),
              square = b * b - dot(offset, offset) + radius * radius;
        if (square < 0)
            return false;
        float t = -b - sqrtf(square);
        if (t < 1e-3f || t >= nearest)
            return false;
        nearest = t;
        return true;
    }
};

__constant__ Sphere scene[4];

// Mirror spheres under a sky that brightens upwards.
extern "C" __global__ void trace_rays(int size, float *image) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    Ray ray{make_float3(0, 0, 0), normalize(make_float3(x - size / 2, y - size / 2, size))};
    float carried = 1;
    for (int bounce = 0; bounce < 3; ++bounce) {
        float nearest = 1e30f;
        const Sphere *closest = nullptr;
        for (const Sphere &sphere : scene)
            if (sphere.hit(ray, nearest))
                closest = &sphere;
        if (!closest)
            break;
        float3 point = ray.at(nearest), normal = normalize(point + closest->centre * -1.0f);
        ray = {point, ray.direction + normal * (-2 * dot(ray.direction, normal))};
        carried *= closest->shade;
    }
    image[y * size + x] = carried * (1 + ray.direction.y) / 2;
}

__device__ int edge(int2 a, int2 b, int2 p) {
    return (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x);
}

// One block for each triangle. A pixel keeps the least of depth * 256 + triangle.
extern "C" __global__ void rasterise(int size, const int2 *corners, const int *depths,
                                     int *buffer) {
    int2 a = corners[3 * blockIdx.x], b = corners[3 * blockIdx.x + 1],
         c = corners[3 * blockIdx.x + 2];
    int left = max(min(a.x, min(b.x, c.x)), 0), right = min(max(a.x, max(b.x, c.x)), size - 1);
    int top = max(min(a.y, min(b.y, c.y)), 0), bottom = min(max(a.y, max(b.y, c.y)), size - 1);
    for (int y = top + threadIdx.y; y <= bottom; y += blockDim.y)
        for (int x = left + threadIdx.x; x <= right; x += blockDim.x) {
            int2 p = make_int2(x, y);
            if ((edge(a, b, p) | edge(b, c, p) | edge(c, a, p)) >= 0)
                atomicMin(&buffer[y * size + x], depths[blockIdx.x] * 256 + (int)blockIdx.x);
        }
}

extern "C" __global__ void resize_bilinear(int2 from, int2 to, const uchar4 *in, uchar4 *out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= to.x || y >= to.y)
        return;
    float u = clamp((x + 0.5f) * from.x / to.x - 0.5f, 0.0f, from.x - 1.0f);
    float v = clamp((y + 0.5f) * from.y / to.y - 0.5f, 0.0f, from.y - 1.0f);
    int x0 = __float2int_rd(u), y0 = __float2int_rd(v), x1 = min(x0 + 1, from.x - 1),
        y1 = min(y0 + 1, from.y - 1);
    uchar4 a = in[y0 * from.x + x0], b = in[y0 * from.x + x1], c = in[y1 * from.x + x0],
           d = in[y1 * from.x + x1];
    auto blend = [&](float p, float q, float r, float s) -> unsigned char {
        return mix(mix(p, q, u - x0), mix(r, s, u - x0), v - y0) + 0.5f;
    };
    out[y * to.x + x] = make_uchar4(blend(a.x, b.x, c.x, d.x), blend(a.y, b.y, c.y, d.y),
                                    blend(a.z, b.z, c.z, d.z), 255);
}

extern "C" __global__ void median_filter(int width, int height, const unsigned char *in,
                                         unsigned char *out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    unsigned char window[9];
    for (int i = 0; i < 9; ++i) {
        unsigned char value =
            in[clamp(y + i / 3 - 1, 0, height - 1) * width + clamp(x + i % 3 - 1, 0, width - 1)];
        int slot = i;
        for (; slot && window[slot - 1] > value; --slot)
            window[slot] = window[slot - 1];
        window[slot] = value;
    }
    out[y * width + x] = window[4];
}

// Composites a volume front to back, and stops once a ray is opaque.
extern "C" __global__ void render_volume(int depth, const float *density, float *image) {
    int pixel = threadIdx.y * blockDim.x + threadIdx.x, pixels = blockDim.x * blockDim.y;
    float light = 0, clear = 1;
    for (int z = 0; z < depth; ++z) {
        float sample = density[z * pixels + pixel];
        if (sample <= 0)
            continue;
        float opacity = __saturatef(1 - __expf(-sample));
        light += clear * opacity * z;
        if ((clear *= 1 - opacity) < 0.05f)
            break;
    }
    image[pixel] = light;
}

__device__ unsigned spread_bits(unsigned v) {
    v = (v | v << 16) & 0x030000ff;
    v = (v | v << 8) & 0x0300f00f;
    v = (v | v << 4) & 0x030c30c3;
    return (v | v << 2) & 0x09249249;
}

extern "C" __global__ void morton_codes(const float3 *points, unsigned *codes) {
    float3 p = points[threadIdx.x] * 1024.0f;
    codes[threadIdx.x] = spread_bits(clamp(p.x, 0.0f, 1023.0f)) << 2 |
                         spread_bits(clamp(p.y, 0.0f, 1023.0f)) << 1 |
                         spread_bits(clamp(p.z, 0.0f, 1023.0f));
}
