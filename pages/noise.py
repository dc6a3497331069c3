"""How much noise can the rule take, and what does correcting for it gain?"""

import streamlit as st

from gclass.ui.noise.controls import VIEWS, demonstration_button
from gclass.ui.noise.experiment import whole_curves_view
from gclass.ui.noise.regions import two_features_view
from gclass.ui.noise.tolerance import new_cases_view
from gclass.ui.shell import results
from gclass.ui.shell.failures import explained
from gclass.ui.shell.state import workspace
from gclass.ui.shell.widgets import heading, opened, show_code, tabs

with st.container(horizontal=True, vertical_alignment="center"):
    heading("How much noise can the rule take?")
    demonstration_button()
space = workspace()
st.caption(results.about_data(space))
# Unusable data are explained once, here, and not by each view.
space.study.pair_codes(space.pair)

code = ""
views = new_cases_view, whole_curves_view, two_features_view
for tab, view in zip(tabs(*VIEWS, key="noise_view"), views, strict=True):
    if tab.open:
        with tab, explained():
            code = view(space)

if fold := opened("Formulas"):
    with fold:
        st.markdown(
            r"""
**Level and signal-to-noise ratio.** The level $\ell$ is the added noise's deviation over $s$, the
root mean variance of a point within classes. With $h$ the mean curve's height and $\sigma_0$ the
noise that the curves have already,

$$
\text{SNR}=\frac{h}{\sqrt{\sigma_0^2+\ell^2s^2}}.
$$

**From points to features.** A feature is a weighted sum $\sum_k w_k x_k$ of a curve's points. If
their errors are independent with characteristic function $\varphi$, the feature's error has
$\prod_k\varphi(w_k t)$. A coarse wavelet sums many points, so its error is nearly Gaussian, unless
the noise is Cauchy. The two features' errors are decorrelated and then treated as independent.

**Deconvolution** replaces each training point by the kernel

$$
k(u)=\frac1{2\pi}\int e^{-itu}\,W(\lambda t)\,
\frac{\overline{\varphi(t)}}{\max(|\varphi(t)|^2,\,n^{-1/2})}\,dt,
$$

where the window $W$ cuts off frequencies above $1/\lambda$, and draws the boundary that best
separates the two resulting densities. Click **Plug-in** in the legend to see where they are equal.
The **Gaussian mixture** instead takes the noise's covariance out of each fitted component.

**Whole curves.** The linear FDR rule weighs a coefficient by its mean difference over its variance
$v$. The corrected rule divides by $\max(v-\sigma^2,\;2v/\sqrt{n-1})$ instead, for noise of variance
$\sigma^2$ and $n$ samples per class. It selects the same coefficients. Under Cauchy noise
it first clips each point to the range of the two training classes' quartiles.
"""
        )
show_code(space.code(code, raw=True))
