// cleat from C++11: containers, a smart pointer, and errors collected by a handler and thrown.
#include <cleat/cleat.h>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

const char *const source = R"(
    kernel void saxpy(float a, global const float *x, global float *y) {
        y[get_global_id(0)] += a * x[get_global_id(0)];
    })";

std::vector<float> saxpy(float a, const std::vector<float> &xs, std::vector<float> ys) {
    std::string error;
    cleat_device_desc desc{};
    desc.size = sizeof desc;
    desc.user = &error;
    desc.handler = [](const cleat_message *message, void *user) {
        if (message->status != CLEAT_OK) *static_cast<std::string *>(user) = message->text;
    };
    std::unique_ptr<cleat_device, decltype(&cleat_close)> device(cleat_open_with(&desc),
                                                                 cleat_close);

    cleat_array *x = cleat_upload_f32(device.get(), xs.data(), xs.size());
    cleat_array *y = cleat_upload_f32(device.get(), ys.data(), ys.size());
    CLEAT_LAUNCH(cleat_compile(device.get(), source, "saxpy"), cleat_over(y), a, x, y);
    if (cleat_download_f32(y, ys.data(), ys.size()) != CLEAT_OK) throw std::runtime_error(error);
    return ys;
}

} // namespace

int main() try {
    for (float y : saxpy(0.5F, {2, 4, 6}, {10, 20, 30}))
        std::cout << y << ' ';
    std::cout << '\n';
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
