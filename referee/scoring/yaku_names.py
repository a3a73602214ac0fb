"""Our id for each yaku, the `mahjong` library's name for it, and its Japanese name."""

_YAKU_TABLE = """
menzen-tsumo      Menzen Tsumo                   門前清自摸和
riichi            -                              立直
double-riichi     -                              両立直
open-riichi       -                              オープン
ippatsu           -                              一発
chankan           -                              槍槓
rinshan           -                              嶺上開花
haitei            -                              海底摸月
houtei            -                              河底撈魚
renhou            -                              人和
yaku-tile         -                              役牌
north             -                              役牌 北
pinfu             Pinfu                          平和
tanyao            Tanyao                         断幺九
iipeikou          Iipeiko                        一盃口
haku              Yakuhai (haku)                 役牌 白
hatsu             Yakuhai (hatsu)                役牌 發
chun              Yakuhai (chun)                 役牌 中
seat-east         Yakuhai (seat wind east)       自風 東
seat-south        Yakuhai (seat wind south)      自風 南
seat-west         Yakuhai (seat wind west)       自風 西
seat-north        Yakuhai (seat wind north)      自風 北
round-east        Yakuhai (round wind east)      場風 東
round-south       Yakuhai (round wind south)     場風 南
round-west        Yakuhai (round wind west)      場風 西
round-north       Yakuhai (round wind north)     場風 北
sanshoku          Sanshoku Doujun                三色同順
ittsu             Ittsu                          一気通貫
chanta            Chantai                        混全帯幺九
honroutou         Honroutou                      混老頭
toitoi            Toitoi                         対々和
sanankou          San Ankou                      三暗刻
sankantsu         San Kantsu                     三槓子
sanshoku-doukou   Sanshoku Doukou                三色同刻
chiitoitsu        Chiitoitsu                     七対子
shousangen        Shou Sangen                    小三元
honitsu           Honitsu                        混一色
junchan           Junchan                        純全帯幺九
ryanpeikou        Ryanpeikou                     二盃口
chinitsu          Chinitsu                       清一色
kokushi           Kokushi Musou                  国士無双
kokushi-13        Kokushi Musou Juusanmen Matchi  国士無双１３面
chuuren           Chuuren Poutou                 九蓮宝燈
chuuren-9         Daburu Chuuren Poutou          純正九蓮宝燈
suuankou          Suu Ankou                      四暗刻
suuankou-tanki    Suu Ankou Tanki                四暗刻単騎
daisangen         Daisangen                      大三元
shousuushii       Shousuushii                    小四喜
daisuushii        Dai Suushii                    大四喜
ryuuiisou         Ryuuiisou                      緑一色
suukantsu         Suu Kantsu                     四槓子
tsuuiisou         Tsuu Iisou                     字一色
chinroutou        Chinroutou                     清老頭
daisharin         -                              大車輪
suurenkou         -                              四連刻
tenhou            -                              天和
chiihou           -                              地和
forced-deal-in    -                              手詰まり放銃
entered           -                              手入力
dora              -                              ドラ
ura-dora          -                              裏ドラ
red-five          -                              赤ドラ
set-aside         -                              抜きドラ
"""
_YAKU_ROWS = [
    [cell.strip() for cell in line.split("  ") if cell] for line in _YAKU_TABLE.strip().split("\n")
]

FROM_LIBRARY = {theirs: ours for ours, theirs, _ in _YAKU_ROWS if theirs != "-"}
JAPANESE = {ours: japanese for ours, _, japanese in _YAKU_ROWS}
