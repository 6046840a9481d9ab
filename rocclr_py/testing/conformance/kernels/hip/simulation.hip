#include <hip/hip_complex.h>
#include <hip/hip_math_constants.h>
#include <hip/hip_runtime.h>

// A 16 x 8 tile with a halo, on a torus. The sizes are multiples of the tile's.
extern "C" __global__ void game_of_life(int width, int height, const unsigned char *in,
                                        unsigned char *out) {
    __shared__ unsigned char tile[10][18];
    for (int i = threadIdx.y * 16 + threadIdx.x; i < 10 * 18; i += 128) {
        int y = (blockIdx.y * 8 + i / 18 + height - 1) % height;
        int x = (blockIdx.x * 16 + i % 18 + width - 1) % width;
        tile[i / 18][i % 18] = in[y * width + x];
    }
    __syncthreads();
    int alive = tile[threadIdx.y + 1][threadIdx.x + 1], around = -alive;
    for (int dy = 0; dy < 3; ++dy)
        for (int dx = 0; dx < 3; ++dx)
            around += tile[threadIdx.y + dy][threadIdx.x + dx];
    out[(blockIdx.y * 8 + threadIdx.y) * width + blockIdx.x * 16 + threadIdx.x] =
        around == 3 || (alive && around == 2);
}

__constant__ int step_x[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
__constant__ int step_y[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
__constant__ float weight[9] = {4.f / 9,  1.f / 9,  1.f / 9,  1.f / 9, 1.f / 9,
                                1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};

// D2Q9 lattice Boltzmann: stream from the neighbours, then relax.
extern "C" __global__ void lattice_boltzmann(int size, float omega, const float *in, float *out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= size || y >= size)
        return;
    float f[9], density = 0, ux = 0, uy = 0;
    for (int q = 0; q < 9; ++q) {
        f[q] =
            in[(q * size + (y - step_y[q] + size) % size) * size + (x - step_x[q] + size) % size];
        density += f[q], ux += f[q] * step_x[q], uy += f[q] * step_y[q];
    }
    ux /= density, uy /= density;
    for (int q = 0; q < 9; ++q) {
        float along = 3 * (step_x[q] * ux + step_y[q] * uy);
        float rest =
            weight[q] * density * (1 + along + along * along / 2 - 1.5f * (ux * ux + uy * uy));
        out[(q * size + y) * size + x] = f[q] + omega * (rest - f[q]);
    }
}

// Lennard-Jones forces in a periodic box, with a cutoff.
extern "C" __global__ void pair_forces(int n, float box, float cutoff, const float3 *positions,
                                       float3 *forces) {
    HIP_DYNAMIC_SHARED(float3, others)
    int i = hipBlockIdx_x * hipBlockDim_x + hipThreadIdx_x;
    float3 mine = positions[min(i, n - 1)], force = make_float3(0, 0, 0);
    for (int first = 0; first < n; first += hipBlockDim_x) {
        if (first + hipThreadIdx_x < n)
            others[hipThreadIdx_x] = positions[first + hipThreadIdx_x];
        __syncthreads();
        for (int j = 0; j < hipBlockDim_x && first + j < n; ++j) {
            float3 d = mine - others[j];
            d -= box * make_float3(rintf(d.x / box), rintf(d.y / box), rintf(d.z / box));
            float r2 = d.x * d.x + d.y * d.y + d.z * d.z;
            if (first + j == i || r2 > cutoff * cutoff)
                continue;
            float inverse6 = 1 / (r2 * r2 * r2);
            force += d * (24 * inverse6 * (2 * inverse6 - 1) / r2);
        }
        __syncthreads();
    }
    if (i < n)
        forces[i] = force;
}

class Pcg {
  public:
    __device__ explicit Pcg(unsigned long long seed) : state(seed) { next(); }
    __device__ unsigned next() {
        unsigned long long old = state;
        state = old * 6364136223846793005ull + 1442695040888963407ull;
        unsigned mixed = (old >> 18 ^ old) >> 27, turn = old >> 59;
        return mixed >> turn | mixed << (-turn & 31);
    }

  private:
    unsigned long long state;
};

// How many steps a random walk takes to leave a disc.
extern "C" __global__ void random_walk(int radius, int *steps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, x = 0, y = 0, count = 0;
    Pcg random(i);
    do {
        switch (random.next() % 4) {
        case 0:
            ++x;
            break;
        case 1:
            --x;
            break;
        case 2:
            ++y;
            break;
        default:
            --y;
        }
        ++count;
    } while (x * x + y * y < radius * radius);
    steps[i] = count;
}

// Radix 2, in shared memory, with one thread for each butterfly.
extern "C" __global__ void fft(hipFloatComplex *data) {
    extern __shared__ hipFloatComplex work[];
    int n = 2 * blockDim.x, t = threadIdx.x;
    data += blockIdx.x * n;
    for (int i = t; i < n; i += blockDim.x)
        work[__brev(i) >> (33 - __ffs(n))] = data[i];
    for (int span = 1; span < n; span *= 2) {
        __syncthreads();
        int k = t & (span - 1), low = 2 * t - k;
        float angle = -HIP_PI_F * k / span;
        hipFloatComplex even = work[low];
        hipFloatComplex odd =
            hipCmulf(make_hipFloatComplex(cosf(angle), sinf(angle)), work[low + span]);
        work[low] = hipCaddf(even, odd);
        work[low + span] = hipCsubf(even, odd);
    }
    __syncthreads();
    data[t] = work[t], data[t + n / 2] = work[t + n / 2];
}

// Parallel cyclic reduction of one tridiagonal system for each block. A row is (a, b, c, d).
extern "C" __global__ void tridiagonal(const float4 *rows, float *x) {
    __shared__ float4 system[100];
    int n = blockDim.x, t = threadIdx.x;
    float4 row = rows[blockIdx.x * n + t];
    const float4 absent = {0.f, 1.f, 0.f, 0.f};
    for (int stride = 1; stride < n; stride *= 2) {
        system[t] = row;
        __syncthreads();
        float4 above = t >= stride ? system[t - stride] : absent;
        float4 below = t + stride < n ? system[t + stride] : absent;
        __syncthreads();
        float up = -row.x / above.y, down = -row.z / below.y;
        row = {up * above.x, row.y + up * above.z + down * below.x, down * below.z,
               row.w + up * above.w + down * below.w};
    }
    x[blockIdx.x * n + t] = row.w / row.y;
}

// Jacobi sweeps over a cube with one thread for each cell, until no cell changes much.
extern "C" __global__ void relax_cube(float tolerance, float *cells) {
    __shared__ float u[7][7][7];
    int x = threadIdx.x, y = threadIdx.y, z = threadIdx.z;
    bool inner = x % 6 && y % 6 && z % 6;
    float mine = cells[(z * 7 + y) * 7 + x], change;
    do {
        u[z][y][x] = mine;
        __syncthreads();
        if (inner)
            mine = (u[z][y][x - 1] + u[z][y][x + 1] + u[z][y - 1][x] + u[z][y + 1][x] +
                    u[z - 1][y][x] + u[z + 1][y][x]) /
                   6;
        change = fabsf(mine - u[z][y][x]);
    } while (__syncthreads_or(change > tolerance));
    cells[(z * 7 + y) * 7 + x] = mine;
}

extern "C" __global__ void black_scholes(int n, float rate, float volatility, const float *price,
                                         const float *strike, const float *years, float *call) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float spread = volatility * sqrtf(years[i]);
    float d = (logf(price[i] / strike[i]) + rate * years[i]) / spread + spread / 2;
    call[i] = price[i] * normcdff(d) - strike[i] * expf(-rate * years[i]) * normcdff(d - spread);
}
