#pragma once
#include <torch/extension.h>

void scale(torch::Tensor& out, const torch::Tensor& x);
void scale_rows(torch::Tensor& out, const torch::Tensor& x);
void lookup(torch::Tensor& out, const torch::Tensor& table, const torch::Tensor& ids);
void scale_checked(torch::Tensor& out, const torch::Tensor& x);
void no_tail(torch::Tensor& out, const torch::Tensor& x);
void copy_rows(torch::Tensor& out, const torch::Tensor& x);
void pool(torch::Tensor& out, const torch::Tensor& maps, const torch::Tensor& boxes);
void segments(torch::Tensor& out, const torch::Tensor& x, const torch::Tensor& starts);
torch::Tensor doubled(const torch::Tensor& x);
void by_mode(torch::Tensor& x, const std::string& mode, std::optional<torch::Tensor> bias);
